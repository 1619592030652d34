"""Draws the README's chart, as SVG: each suite's compile time with llc and with Swell."""

from html import escape

WIDTH, LEFT, RIGHT, TOP, ROW, BAR = 760, 100, 190, 56, 44, 14
LLC_COLOUR, SWELL_COLOUR = "#9aa3ad", "#1466b8"


def draw(seconds: dict[str, tuple[float, float]]) -> str:
    """`seconds` has llc's and Swell's summed time for each suite."""
    height = TOP + ROW * len(seconds) + 8
    scale = (WIDTH - LEFT - RIGHT) / max(theirs for theirs, _ in seconds.values())
    parts = [
        f'<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 {WIDTH} {height}" width="{WIDTH}" '
        'font-family="sans-serif" font-size="13" fill="#222">',
        f'<rect width="{WIDTH}" height="{height}" fill="#fff"/>',
        '<text x="12" y="26" font-size="15" font-weight="bold">'
        "CPU time to compile each suite for gfx942 and gfx1100, on one thread</text>",
    ]
    for row, (suite, (theirs, ours)) in enumerate(seconds.items()):
        top = TOP + ROW * row
        parts.append(f'<text x="{LEFT - 10}" y="{top + BAR + 5}" text-anchor="end">{escape(suite)}</text>')
        bars = (
            (theirs, LLC_COLOUR, f"llc -O3: {theirs:.1f} s"),
            (ours, SWELL_COLOUR, f"Swell: {ours:.2f} s, {theirs / ours:.0f} times faster"),
        )
        for line, (value, colour, label) in enumerate(bars):
            y, length = top + line * (BAR + 2), value * scale
            parts.append(f'<rect x="{LEFT}" y="{y}" width="{length:.1f}" height="{BAR}" fill="{colour}"/>')
            parts.append(f'<text x="{LEFT + length + 6:.1f}" y="{y + BAR - 2}">{label}</text>')
    return "\n".join([*parts, "</svg>", ""])
