"""Reads an exported site as a host and a browser would."""

import re
from functools import cache
from html import unescape
from urllib.parse import unquote, urljoin, urlsplit

from lxml import html

BASE = "https://example.org/archive"


def files_in(folder):
    return {path.relative_to(folder).as_posix(): path.read_bytes() for path in folder.rglob("*") if path.is_file()}


def file_at(url):
    """For a whole URL under `BASE`."""
    path = unquote(urlsplit(url).path).removeprefix("/archive/")
    return path + "index.html" * (not path or path.endswith("/"))


def destination(files, path):
    """Where a reader without JavaScript ends up."""
    refresh = re.search(rb'http-equiv="refresh" content="0; url=([^"]*)"', files[file_at(url := f"{BASE}/{path}")])
    return urljoin(url, unescape(refresh[1].decode())).removeprefix(BASE) if refresh else f"/{path}"


def faults_in(files):
    """The links, forms and anchors that lead nowhere, and what would be loaded from another host."""
    parsed = cache(lambda name: html.fromstring(files[name]))
    anchors = cache(lambda name: set(parsed(name).xpath("//@id")))
    faults = []
    for name, content in files.items():
        if name.endswith(".html"):
            links = parsed(name).xpath("//@href | //@src | //@action")
            loaded = parsed(name).xpath("//@src | //link[@rel='stylesheet']/@href")
            faults += [(name, link) for link in loaded if urlsplit(link).netloc]
            faults += [(name, "a form to post") for _ in parsed(name).xpath("//form[@method='post']")]
        elif name.endswith((".md", ".rss", ".atom", ".xml")):
            links = re.findall(rf"{BASE}/[^\s\"<>)&]*", content.decode())
        else:
            continue
        faults += [(name, "a placeholder")] * (b".invalid" in content)
        for link in links:
            url = urljoin(f"{BASE}/{name}", link)
            if urlsplit(url).netloc == "example.org":
                target, anchor = file_at(url), unquote(urlsplit(url).fragment)
                if target not in files or urlsplit(url).query or (anchor and anchor not in anchors(target)):
                    faults.append((name, link))
    return faults
