"""Runs cmark-gfm, GitHub's own Markdown renderer.

cmarkgfm's functions free neither the syntax tree nor the HTML, which can cost a server 30 kB for a
text of 500 characters. Its binding lacks the two calls for that, so they are made through ctypes.
"""

import ctypes
import threading
from contextlib import ExitStack
from typing import Any

from cmarkgfm import _cmark, cmark

_OPTIONS = cmark.Options.CMARK_OPT_UNSAFE | cmark.Options.CMARK_OPT_HARDBREAKS | cmark.Options.CMARK_OPT_GITHUB_PRE_LANG
_Free = ctypes.CFUNCTYPE(None, ctypes.c_void_p)
# While it parses, cmark-gfm changes a global table. Two threads at once lose each other's links.
_lock = threading.Lock()

cmark.core_extensions_ensure_registered()
_EXTENSIONS = tuple(map(cmark.find_syntax_extension, ("table", "autolink", "tagfilter", "strikethrough", "tasklist")))


def _frees() -> tuple[Any, Any]:
    """For a tree and for a text. A build that exports neither has to go on leaking."""
    library = ctypes.CDLL(_cmark.__file__)
    if not hasattr(library, "cmark_node_free"):
        return (lambda address: None,) * 2
    # The allocator is three functions: calloc, realloc and free.
    library.cmark_get_default_mem_allocator.restype = ctypes.POINTER(_Free)
    return library.cmark_node_free, library.cmark_get_default_mem_allocator()[2]


_free_tree, _free_text = _frees()


def unsafe_html(markdown: str) -> str:
    """With whatever HTML the text itself holds."""
    with _lock, ExitStack() as stack:
        stack.callback(cmark.parser_free, parser := cmark.parser_new(_OPTIONS))
        for extension in _EXTENSIONS:
            cmark.parser_attach_syntax_extension(parser, extension)
        cmark.parser_feed(parser, markdown)
        stack.callback(_free_tree, _address(tree := cmark.parser_finish(parser)))
        html = _cmark.lib.cmark_render_html(tree, _OPTIONS, cmark.parser_get_syntax_extensions(parser))
        stack.callback(_free_text, _address(html))
        return bytes(_cmark.ffi.string(html)).decode()


def _address(pointer: Any) -> ctypes.c_void_p:
    return ctypes.c_void_p(int(_cmark.ffi.cast("uintptr_t", pointer)))
