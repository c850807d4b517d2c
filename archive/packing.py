"""How an original is compressed for storage.

Format 1 is the byte 1, then raw DEFLATE with the preset dictionary below. A mail is too short to
compress well alone, and half of it is these lines. The dictionary must never change: a new one
needs a new format byte.
"""

import zlib

_FORMAT = b"\1"
_DICTIONARY = b"""\
X-Spam-Status: No, score= tagged_above=-999 required=6.31 tests=[ autolearn=disabled
X-Virus-Scanned: Debian amavisd-new at spamd.apache.org
DKIM-Signature: v=1; a=rsa-sha256; c=relaxed/relaxed; d=gmail.com; s=
You can merge this pull request into a Git repository by running:
Github user  commented on the pull request:
This is an automated email from the ASF dual-hosted git repository.

 pushed a commit to branch master
in repository https://gitbox.apache.org/repos/asf/

The following commit(s) were added to refs/heads/master by this push:
 is described below

commit
Author:
AuthorDate:  files changed,  insertions(+),  deletions(-)

diff --git a/src/main/java/org/apache/ 100644
X-Git-Host: gitbox.apache.org
X-Git-Repo:
X-Git-Refname: refs/heads/master
X-Git-Reftype: branch
X-Git-NotificationType: ref_changed_plus_diff
Auto-Submitted: auto-generated
Return-Path: <commits-return-archive-asf-public=cust-asf.ponee.io@
X-Original-To: archive-asf-public@cust-asf.ponee.io
Received: from mail.apache.org (hermes.apache.org [
\tby (Postfix) with ESMTPS id ; +0000 (UTC)
Received: (qmail  invoked by uid 500);
Mailing-List: contact commits-help@.apache.org; run by ezmlm
Precedence: bulk
List-Help: <mailto:commits-help@
List-Unsubscribe: <mailto:commits-unsubscribe@
List-Post: <mailto:commits@.apache.org>
List-Id: <commits..apache.org>
Reply-To: dev@
Delivered-To: mailing list commits@.apache.org
From: GitBox <git@apache.org>
 (via GitHub)" <git@apache.org>
To: commits@.apache.org
Subject: =?utf-8?q?=5BGitHub=5D_=5B Re: [PR] [GitHub] [
Message-ID: <.asfpy@gitbox.apache.org>
Date:  +0000
In-Reply-To: <.gitbox@gitbox.apache.org>
References: <
MIME-Version: 1.0
Content-Type: text/plain; charset=utf-8
Content-Transfer-Encoding: 8bit

 opened a new pull request, # commented on code in PR # commented on a change in pull request #
URL: https://github.com/apache//pull/#issuecomment-#discussion_r

##########
File path: src/
##########
@@ -

Review comment:

----------------------------------------------------------------
This is an automated message from the Apache Git Service.
To respond to the message, please log on to GitHub and use the
URL above to go to the specific comment.

To unsubscribe, e-mail: commits-unsubscribe@.apache.org

For queries about this service, please contact Infrastructure at:
users@infra.apache.org


With regards,
Apache Git Services
For additional commands, e-mail: dev-help@
"""


def pack(data: bytes) -> bytes:
    packer = zlib.compressobj(level=2, wbits=-15, memLevel=6, zdict=_DICTIONARY)
    return _FORMAT + packer.compress(data) + packer.flush()


def unpack(packed: bytes) -> bytes:
    if packed[:1] != _FORMAT:
        raise ValueError("This original was stored by a newer version of GitBox Archive.")
    return zlib.decompressobj(wbits=-15, zdict=_DICTIONARY).decompress(packed[1:])
