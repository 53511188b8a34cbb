"""Markdown from an item or a model as HTML: nothing in it is live, or outranks its page."""

import threading
from collections.abc import Sequence
from html import escape

from cachetools import LRUCache, cached
from markdown_it import MarkdownIt
from markdown_it.renderer import RendererHTML
from markdown_it.token import Token
from markdown_it.utils import EnvType, OptionsDict

Tokens = Sequence[Token]
CACHED_CHARACTERS = 2**21


class Renderer(RendererHTML):
    """Each method renders the token that it is named for."""

    def heading_open(self, tokens: Tokens, idx: int, options: OptionsDict, env: EnvType) -> str:
        return f'<p class="subhead {tokens[idx].tag}"><b>'

    def heading_close(self, tokens: Tokens, idx: int, options: OptionsDict, env: EnvType) -> str:
        return "</b></p>"

    def em_open(self, tokens: Tokens, idx: int, options: OptionsDict, env: EnvType) -> str:
        """2*3*4 is a product and __init__ a name, so their signs stay."""
        token = tokens[idx]
        before = tokens[idx - 1].content[-1:] if idx else ""
        is_literal = token.markup == "__" or (before.isascii() and before.isalnum())
        env.setdefault("closing", []).append(token.markup if is_literal else f"</{token.tag}>")
        return token.markup if is_literal else f"<{token.tag}>"

    def em_close(self, tokens: Tokens, idx: int, options: OptionsDict, env: EnvType) -> str:
        return str(env["closing"].pop())

    strong_open = em_open
    strong_close = em_close

    def link_open(self, tokens: Tokens, idx: int, options: OptionsDict, env: EnvType) -> str:
        env["address"] = tokens[idx].attrs["href"]
        return ""

    def link_close(self, tokens: Tokens, idx: int, options: OptionsDict, env: EnvType) -> str:
        return "" if tokens[idx].markup == "autolink" else f" ({escape(env['address'])})"

    def image(self, tokens: Tokens, idx: int, options: OptionsDict, env: EnvType) -> str:
        return escape(f"![{tokens[idx].content}]({tokens[idx].attrs['src']})")

    def table_open(self, tokens: Tokens, idx: int, options: OptionsDict, env: EnvType) -> str:
        return f"{scroller(env)}<table>"

    def table_close(self, tokens: Tokens, idx: int, options: OptionsDict, env: EnvType) -> str:
        return "</table></div>"

    def td_open(self, tokens: Tokens, idx: int, options: OptionsDict, env: EnvType) -> str:
        """The content policy forbids the inline style that aligns a column."""
        cell = tokens[idx]
        side = str(cell.attrs.get("style", "start")).removeprefix("text-align:")
        return f'<{cell.tag} class="to-{side}">'

    th_open = td_open

    def fence(self, tokens: Tokens, idx: int, options: OptionsDict, env: EnvType) -> str:
        return (
            f'{scroller(env)}<pre dir="ltr"><code>{escape(tokens[idx].content)}</code></pre></div>'
        )

    code_block = fence


def scroller(env: EnvType) -> str:
    return f'<div class="scroll" tabindex="0" role="group" aria-label="{escape(env["label"])}">'


MARKDOWN = MarkdownIt("commonmark", {"html": False, "breaks": True}, renderer_cls=Renderer)
MARKDOWN.enable(["table", "strikethrough"])


@cached(LRUCache(CACHED_CHARACTERS, len), lock=threading.Lock())
def html(text: str, label: str) -> str:
    """`label` names the boxes in which wide tables and code scroll. An output is on many pages."""
    return str(MARKDOWN.render(text, {"label": label}))
