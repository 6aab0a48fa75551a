"""check_links.py ROOT: prints the dead links of the manual, and the pages that its index lacks."""

import re
import sys
from collections import Counter
from pathlib import Path
from urllib.parse import urlsplit


def prose(page: Path) -> str:
    return re.sub(r"^```.*?^```$", "", page.read_text("utf-8"), flags=re.M | re.S)


def links(page: Path) -> list[str]:
    """Those within the project."""
    targets = re.findall(r"\]\(([^)\s]+)\)", re.sub(r"`[^`]*`", "", prose(page)))
    return [target for target in targets if not urlsplit(target).scheme]


def anchors(page: Path) -> set[str]:
    """As GitHub makes them from the headings. A repeated one gets a number."""
    counts = Counter(
        re.sub(r"[^\w -]", "", heading).lower().replace(" ", "-")
        for heading in re.findall(r"^#+ (.*)", prose(page), flags=re.M)
    )
    return {f"{name}-{n}" if n else name for name, count in counts.items() for n in range(count)}


root = Path(sys.argv[1]).resolve()
readme, pages = root / "README.md", sorted(root.glob("docs/*.md"))
problems = []
for page in [readme, *pages]:
    for link in links(page):
        path, _, anchor = link.partition("#")
        target = page.parent / path if path else page
        if not target.exists():
            problems.append(f"{page.relative_to(root)}: {link}: no such file")
        elif anchor and anchor not in anchors(target):
            problems.append(f"{page.relative_to(root)}: {link}: no such heading")

indexed = {root / link.partition("#")[0] for link in links(readme)}
problems += [f"README.md: no link to docs/{page.name}" for page in pages if page not in indexed]
sys.exit("\n".join(problems) or None)
