"""Icons. Dash has no SVG components, so an icon is a span of the text's colour, masked by its drawing."""

from urllib.parse import quote

from dash import html

DRAWINGS = {
    "play": '<path d="M4.5 2.5v11l9-5.5z" fill="black"/>',
    "pause": '<path d="M4.5 3h2v10h-2zM9.5 3h2v10h-2z" fill="black"/>',
    "start": '<path d="M4 3.5v9M12 3.5 7.5 8l4.5 4.5"/>',
    "back": '<path d="M10 3.5 5.5 8l4.5 4.5"/>',
    "forward": '<path d="M6 3.5 10.5 8 6 12.5"/>',
    "end": '<path d="M12 3.5v9M4 3.5 8.5 8 4 12.5"/>',
    "close": '<path d="m4 4 8 8M12 4l-8 8"/>',
    "export": '<path d="M8 2.5v8M5 7.5l3 3 3-3M3 13.5h10"/>',
    "link": '<path d="m6 10 4-4M7 4.5l1-1a3.1 3.1 0 0 1 4.5 4.5l-1 1M9 11.5l-1 1A3.1 3.1 0 0 1 3.5 8l1-1"/>',
    "present": '<path d="M2 3h12v8H2zM8 11v2.5M5.5 13.5h5"/>',
    "pin": '<path d="M5.5 2.5h5M6.5 2.5V7L4 10h8L9.5 7V2.5M8 10v4"/>',
    "holds": '<path d="m3 8.5 3.2 3.2L13 4.5" stroke-width="2"/>',
    "fails": '<path d="m4 4 8 8M12 4l-8 8" stroke-width="2"/>',
    "in-part": '<circle cx="8" cy="8" r="5" stroke-width="2"/><path d="M8 3a5 5 0 0 0 0 10z" fill="black"/>',
    "does-not-apply": '<path d="M4 8h8" stroke-width="2"/>',
    "square": '<path d="M4 4h8v8H4z" fill="black"/>',
    "circle": '<circle cx="8" cy="8" r="4.2" fill="black"/>',
    "square-open": '<path d="M2.5 2.5h11v11h-11z"/>',
    "circle-open": '<circle cx="8" cy="8" r="6.8"/>',
    "diamond": '<path d="m8 3 5 5-5 5-5-5z" fill="black"/>',
    "diamond-open": '<path d="m8 1.5 6.5 6.5L8 14.5 1.5 8z"/>',
    "triangle-up": '<path d="m8 4 5 8H3z" fill="black"/>',
    "star": '<path d="m8 .5 1.8 5.6h5.9l-4.8 3.4 1.8 5.6L8 11.7l-4.7 3.4 1.8-5.6L.3 6.1h5.9z"'
    ' fill="black" stroke="none"/>',
    "unclear": '<path d="M5.3 5.8a2.7 2.7 0 1 1 4.2 2.3C8.6 8.7 8 9 8 10M8 13v.1" stroke-width="2"/>',
    "line": '<path d="M1.5 8h13"/>',
    "dashed-line": '<path d="M1.5 8h2M7 8h2M12.5 8h2"/>',
}

_SVG = (
    '<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 16 16" fill="none" stroke="black" '
    'stroke-width="1.6" stroke-linecap="round" stroke-linejoin="round">{}</svg>'
)
_RULE = (
    ".icon{display:inline-block;flex:none;width:1.15em;height:1.15em;background:currentColor;"
    "mask:var(--drawing) center/contain no-repeat;pointer-events:none;"
    "print-color-adjust:exact;forced-color-adjust:preserve-parent-color}"
)


def icon(name: str, colour: str | None = None) -> html.Span:
    """One of DRAWINGS, in a colour of the palette or else in the text's."""
    if name not in DRAWINGS:
        raise ValueError(f"There is no icon called {name!r}.")
    return html.Span(className=f"icon icon-{name}", style={"color": f"var(--{colour})"} if colour else None)


def stylesheet() -> str:
    return _RULE + "".join(
        f".icon-{name}{{--drawing:url('data:image/svg+xml,{quote(_SVG.format(drawing), safe='/:= ')}')}}"
        for name, drawing in DRAWINGS.items()
    )
