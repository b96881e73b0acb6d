"""Builds the manual with Zensical, and typesets its equations with KaTeX.

The pages are first copied to build/manual/docs. A file outside docs/ that a page links to becomes a
page below repository/, so that the links work both in the repository and on the site.
"""

import html
import json
import os
import re
import shutil
import subprocess
import sys
from pathlib import Path

SCRIPT_DIRECTORY = Path(__file__).resolve().parent
ROOT = SCRIPT_DIRECTORY.parents[1]
KATEX_DIRECTORY = Path("/usr/share/javascript/katex")
CODE_OR_LINK = re.compile(
    r"^ *(?P<fence>```+).*?^ *(?P=fence)$|`[^`\n]+`|(?<=\]\()(?P<path>[^)\s#:]+)(?=[)#])",
    re.MULTILINE | re.DOTALL,
)
EQUATION = re.compile(r'<(span|div) class="arithmatex">\\[(\[](.*?)\\[)\]]</\1>', re.DOTALL)
# Reads [source, is_display] pairs as JSON, and writes the HTML or the error message of each.
KATEX_PROGRAM = """
const katex = require(process.argv[1]);
const equations = JSON.parse(require("fs").readFileSync(0, "utf8"));
console.log(JSON.stringify(equations.map(([source, displayMode]) => {
  try { return {html: katex.renderToString(source, {displayMode, strict: "ignore"})}; }
  catch (error) { return {error: error.message}; }
})));
"""


class Site:
    """The site of the repository at `root`. Each step appends its problems to `errors`."""

    def __init__(self, root: Path) -> None:
        self.root = root
        self.docs = root / "docs"
        self.directory = root / "build/manual"
        self.errors: list[str] = []

    def get_staged_path(self, source: Path) -> Path:
        if source.is_relative_to(self.docs) and source.is_file():
            return self.directory / source.relative_to(self.root)
        path = self.directory / "docs/repository" / source.relative_to(self.root)
        return path if path.suffix in (".md", ".png") else path.with_name(path.name + ".md")

    def stage_file(self, source: Path) -> Path:
        """Copies `source`, and the files that it links to, and returns the path of the copy."""
        staged = self.get_staged_path(source)
        if staged.exists():
            return staged
        staged.parent.mkdir(parents=True, exist_ok=True)
        staged.touch()
        title = f"# `{source.relative_to(self.root)}`\n\n"
        if source.suffix == staged.suffix == ".md":
            staged.write_text(self.convert_page(source))
        elif source.suffix == staged.suffix:
            shutil.copyfile(source, staged)
        elif source.is_dir():
            names = sorted(path.name for path in source.iterdir())
            staged.write_text(title + "".join(f"- `{name}`\n" for name in names))
        else:
            staged.write_text(f"{title}````{source.suffix[1:]}\n{source.read_text()}\n````\n")
        return staged

    def convert_page(self, page: Path) -> str:
        def convert_match(match: re.Match[str]) -> str:
            if match["fence"]:
                return match[0]
            if not match["path"]:  # GitHub needs `\|` in a table; Python-Markdown would show it
                return match[0].replace(r"\|", "|")
            target = (page.parent / match["path"]).resolve()
            if not (target.exists() and target.is_relative_to(self.root)):
                self.errors.append(f"{page}: expected a file of the repository, got {match[0]}")
                return match[0]
            return os.path.relpath(self.stage_file(target), self.get_staged_path(page).parent)

        return CODE_OR_LINK.sub(convert_match, page.read_text())

    def format_navigation(self) -> str:
        """A section for each heading of docs/index.md, with the links that start its list items."""
        navigation = '\n[[project.nav]]\nOverview = "index.md"\n'
        listed = {self.docs / "index.md"}
        for section in (self.docs / "index.md").read_text().split("\n## ")[1:]:
            entries = []
            for label, path in re.findall(r"^- \[([^]]+)\]\(([^)#]+)\)", section, re.MULTILINE):
                page = (self.docs / path).resolve()
                listed.add(page)
                staged = self.get_staged_path(page).relative_to(self.directory / "docs")
                entries.append(f'{{ {json.dumps(label.replace("`", ""))} = "{staged}" }}')
            if entries:
                title = json.dumps(section.partition("\n")[0])
                navigation += f"[[project.nav]]\n{title} = [{', '.join(entries)}]\n"
        for page in sorted(set(self.docs.rglob("*.md")) - listed):
            self.errors.append(f"{page}: expected a list item in docs/index.md, got none")
        return navigation

    def typeset_equations(self) -> None:
        pages = {path: path.read_text() for path in (self.directory / "site").rglob("*.html")}
        equations = list({match for text in pages.values() for match in EQUATION.findall(text)})
        rendered = subprocess.run(
            ["node", "-e", KATEX_PROGRAM, KATEX_DIRECTORY / "katex.js"],
            input=json.dumps([(html.unescape(source), tag == "div") for tag, source in equations]),
            stdout=subprocess.PIPE,
            text=True,
            check=True,
        )
        results = dict(zip(equations, json.loads(rendered.stdout), strict=True))
        for path, text in pages.items():
            prose = re.sub(r"<(code|script)\b.*?</\1>", "", EQUATION.sub("", text), flags=re.DOTALL)
            for source in re.findall(r"\$\$.*|\$[^$\n]*\\[a-zA-Z].*", prose):
                self.errors.append(f"{path}: expected $...$ or a separate $$ block, got {source}")
            for equation in EQUATION.findall(text):
                if "error" in results[equation]:
                    self.errors.append(f"{path}: {results[equation]['error']}")
            path.write_text(EQUATION.sub(lambda m: results[m[1], m[2]].get("html", ""), text))

    def build_pages(self) -> None:
        shutil.rmtree(self.directory, ignore_errors=True)
        for page in [*self.docs.rglob("*.md"), *self.root.glob("*.md")]:
            self.stage_file(page)
        shutil.copytree(
            KATEX_DIRECTORY,
            self.directory / "docs/katex",
            ignore=shutil.ignore_patterns("*js", "*.ttf", "*.woff", "contrib"),
        )
        shutil.copy(SCRIPT_DIRECTORY / "site.css", self.directory / "docs")
        configuration = (SCRIPT_DIRECTORY / "zensical.toml").read_text() + self.format_navigation()
        (self.directory / "zensical.toml").write_text(configuration)
        command = [sys.executable, "-m", "zensical", "build", "--strict"]
        if subprocess.run(command, cwd=self.directory, check=False).returncode != 0:
            self.errors.append("Zensical failed; its report names the copies of the pages")
        self.typeset_equations()


if __name__ == "__main__":
    site = Site(Path(sys.argv[1]).resolve() if len(sys.argv) > 1 else ROOT)
    site.build_pages()
    if site.errors:
        sys.exit("\n".join(site.errors))
    print(f"To read the manual: python3 -m http.server --directory {site.directory / 'site'}")
