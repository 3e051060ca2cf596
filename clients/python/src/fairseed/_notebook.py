"""HTML for a notebook's output, in which no text from a graph can act as markup."""

import html


def sandboxed(page: str) -> str:
    """An empty `sandbox` denies the page scripts, forms and the notebook's origin."""
    return (
        f'<iframe sandbox="" title="fairseed report" srcdoc="{html.escape(page)}" '
        'style="width:100%;height:48rem;border:0"></iframe>'
    )


def preformatted(text: str) -> str:
    return f"<pre>{html.escape(text)}</pre>"
