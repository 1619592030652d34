"""Draws the README's chart, as SVG: each suite's compile time with LLVM and with Swell."""

from dataclasses import dataclass
from html import escape

WIDTH, LEFT, RIGHT, HEADING, ROW, BAR = 760, 100, 190, 48, 44, 14
PEER_COLOUR, SWELL_COLOUR = "#9aa3ad", "#1466b8"


@dataclass(frozen=True)
class Panel:
    title: str
    peer: str
    seconds: dict[str, tuple[float, float]]  # the peer's and Swell's summed time, for each suite

    def height(self) -> int:
        return HEADING + ROW * len(self.seconds)


def draw_panel(panel: Panel, panel_top: int, scale: float) -> list[str]:
    parts = [f'<text x="12" y="{panel_top + 26}" font-size="15" font-weight="bold">{escape(panel.title)}</text>']
    for row, (suite, (theirs, ours)) in enumerate(panel.seconds.items()):
        top = panel_top + HEADING + ROW * row
        parts.append(f'<text x="{LEFT - 10}" y="{top + BAR + 5}" text-anchor="end">{escape(suite)}</text>')
        bars = (
            (theirs, PEER_COLOUR, f"{panel.peer}: {theirs:.1f} s"),
            (ours, SWELL_COLOUR, f"Swell: {ours:.2f} s, {theirs / ours:.1f} times faster"),
        )
        for line, (value, colour, label) in enumerate(bars):
            y, length = top + line * (BAR + 2), value * scale
            parts.append(f'<rect x="{LEFT}" y="{y}" width="{length:.1f}" height="{BAR}" fill="{colour}"/>')
            parts.append(f'<text x="{LEFT + length + 6:.1f}" y="{y + BAR - 2}">{escape(label)}</text>')
    return parts


def draw(panels: list[Panel]) -> str:
    """One under the other, to one scale."""
    height = sum(panel.height() for panel in panels) + 8
    scale = (WIDTH - LEFT - RIGHT) / max(theirs for panel in panels for theirs, _ in panel.seconds.values())
    parts = [
        f'<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 {WIDTH} {height}" width="{WIDTH}" '
        'font-family="sans-serif" font-size="13" fill="#222">',
        f'<rect width="{WIDTH}" height="{height}" fill="#fff"/>',
    ]
    top = 0
    for panel in panels:
        parts += draw_panel(panel, top, scale)
        top += panel.height()
    return "\n".join([*parts, "</svg>", ""])
