"""What `why` asks an archive. With `--server` this is all that leaves the machine."""

from datetime import datetime
from itertools import islice
from typing import Annotated, Self

from pydantic import AwareDatetime, BaseModel, Field, StringConstraints, model_validator

from archive.parsers.github_names import SHA
from archive.parsers.wording import short_digest
from archive.why.places import LONGEST_TEXT, MOST_LINES

MOST_CHANGES, MOST_NAMES = 12, 20
LONGEST_FUNCTION = 2000
# Of a diff.
MOST_FILES, MOST_LINES_OF_A_DIFF, MOST_COMMITS = 200, 10_000, 300
# A line with fewer letters, such as `return 0;`, could be anywhere.
SHORTEST_TELLING = 12
LINES_ABOVE = 3
# Among which to find so many that are not blank.
LINES_READ_ABOVE = 4 * LINES_ABOVE

Text = Annotated[str, StringConstraints(max_length=LONGEST_TEXT, pattern=r"^[^\x00]*$")]
Hash = Annotated[str, StringConstraints(pattern=rf"^{SHA}$")]
Number = Annotated[int, Field(ge=1, lt=10**9)]


class Line(BaseModel):
    text: Text
    number: Number | None = None
    # Digests of the nearest lines above it that are not blank, the nearest first. They tell one `}` from another.
    above: list[Text] = Field(default=[], max_length=LINES_ABOVE)
    is_unique: bool = Field(default=True, description="No other line of the file reads the same.")


class Merge(BaseModel):
    sha: Hash
    number: Number | None = Field(default=None, description="The pull request that its subject names.")


class Change(BaseModel):
    """A commit that changed the lines."""

    sha: Hash
    subject: Text = ""
    authored: AwareDatetime | None = None
    # The file's name then, and a digest of what the commit did to it.
    path: Text = ""
    patch_id: Text = ""
    merges: list[Merge] = Field(
        default=[], max_length=MOST_NAMES, description="Those that brought it in, the first first."
    )
    picked_from: list[Hash] = Field(default=[], max_length=MOST_NAMES)
    references: list[Text] = Field(
        default=[], max_length=MOST_NAMES, description="As `#12` or `SPARK-1`, from its message."
    )
    is_earlier: bool = Field(default=False, description="A later commit has changed its lines again.")
    is_move: bool = Field(default=False, description="It only moved the lines to where they are.")


class Function(BaseModel):
    """The one that the lines are in."""

    name: Text
    first_line: Number
    # A digest of each of its lines. It is empty for a line that could be anywhere in the file.
    lines: list[Text] = Field(max_length=LONGEST_FUNCTION)


class InRepository(BaseModel):
    repositories: list[Text] = Field(
        default=[], max_length=MOST_NAMES, description="Those of the remotes, the likeliest first."
    )
    is_sure_of_repository: bool = False


class Question(InRepository):
    paths: list[Text] = Field(default=[], max_length=MOST_NAMES, description="The file's name, then its earlier ones.")
    lines: list[Line] = Field(default=[], max_length=MOST_LINES)
    changes: list[Change] = Field(min_length=1, max_length=MOST_CHANGES, description="The latest first.")
    function: Function | None = None


class TouchedLine(Line):
    """One that a diff removes or changes, or beside which it adds."""

    commit: Hash | None = Field(default=None, description="The one that wrote it, if the asker knows.")
    is_removed: bool = False


class TouchedFile(BaseModel):
    path: Text = Field(description="Before the change, unless it is a new file.")
    blob: Hash | None = Field(default=None, description="The hash of the old file, from the diff's `index` line.")
    lines: list[TouchedLine] = Field(default=[], max_length=MOST_LINES_OF_A_DIFF)
    added: list[Text] = Field(default=[], max_length=MOST_LINES_OF_A_DIFF, description="Digests of the new lines.")


class DiffQuestion(InRepository):
    files: list[TouchedFile] = Field(default=[], max_length=MOST_FILES)
    changes: list[Change] = Field(
        default=[], max_length=MOST_COMMITS, description="Those that wrote the lines. Without any, the archive looks."
    )
    subjects: list[Text] = Field(default=[], max_length=MOST_COMMITS, description="Those of the diff's own commits.")
    tip: Hash | None = Field(default=None, description="The last of those, by which its own pull request is known.")
    is_partial: bool = Field(default=False, description="The diff has more files or lines than these.")

    @model_validator(mode="after")
    def _is_within_the_limit(self) -> Self:
        if sum(len(file.lines) for file in self.files) > MOST_LINES_OF_A_DIFF:
            raise ValueError(f"All the files together may have {MOST_LINES_OF_A_DIFF} lines.")
        return self


def bare(line: str) -> str:
    """Lines are compared without their white space."""
    return "".join(line.split())[:LONGEST_TEXT]


def is_telling(line: str) -> bool:
    return len(bare(line)) >= SHORTEST_TELLING


def digest_of(line: str) -> str:
    return short_digest(bare(line))


def digests_above(lines: list[str], index: int) -> list[str]:
    nearest = filter(None, map(bare, reversed(lines[max(index - LINES_READ_ABOVE, 0) : index])))
    return list(map(short_digest, islice(nearest, LINES_ABOVE)))


def patch_id(diff: str) -> str:
    """Of one file's diff. Like git's, it is the same for the same change at another place."""
    lines = diff.partition("\n@@")[2].split("\n")[1:]
    changed = [line[0] + bare(line[1:]) for line in lines if line[:1] in ("+", "-") and line[1:].strip()]
    return short_digest(*changed) if changed else ""


def is_plausible(at: datetime | None) -> bool:
    """A commit's date is whatever its author's clock said."""
    return at is not None and 1980 < at.year < 2100
