"""A ring of six with a label on each link, drawn in characters or with LaTeX's own `picture`."""

from typing import NamedTuple

_IDS = (9, 4, 2, 7, 5, 3)
_KEY = "A box shows a position and its id."


class RingPicture(NamedTuple):
    links: tuple[str, str, str, str, str, str]
    remark: str

    @property
    def caption(self) -> str:
        return f"{_KEY} {self.remark}"

    def plain(self) -> str:
        box, link = [f"[{p}: id {id}]" for p, id in enumerate(_IDS)], self.links
        lines = [
            f"{'':9}{link[0]:^16}{'':9}{link[1]:^16}",
            f" {'-' * 13}> ".join(box[:3]),
            f"{'^':>5}{'|':>50}",
            f"{'|':>5} {link[5]:<48}| {link[2]}",
            f"{'|':>5}{'v':>50}",
            f" <{'-' * 13} ".join(box[:2:-1]),
            f"{'':9}{link[4]:^16}{'':9}{link[3]:^16}",
        ]
        return "\n".join(line.rstrip() for line in lines)

    def latex(self) -> str:
        corners = [(0, 56), (120, 56), (240, 56), (240, 6), (120, 6), (0, 6)]
        # Where each arrow starts, its direction and length, and where its label goes.
        arrows = [
            ("50,65", "1,0", 70, "85,69", "b"),
            ("170,65", "1,0", 70, "205,69", "b"),
            ("265,56", "0,-1", 32, "270,40", "l"),
            ("240,15", "-1,0", 70, "205,11", "t"),
            ("120,15", "-1,0", 70, "85,11", "t"),
            ("25,24", "0,1", 32, "20,40", "r"),
        ]
        lines = [r"\begin{picture}(290,80)\small"]
        for p, (x, y) in enumerate(corners):
            start, direction, length, place, side = arrows[p]
            lines += [
                rf"\put({x},{y}){{\framebox(50,18){{{p}: id {_IDS[p]}}}}}",
                rf"\put({start}){{\vector({direction}){{{length}}}}}",
                rf"\put({place}){{\makebox(0,0)[{side}]{{{self.links[p]}}}}}",
            ]
        return "\n".join([*lines, r"\end{picture}"])
