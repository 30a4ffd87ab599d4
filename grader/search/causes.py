"""Puts a finding into words, at the lines of one student's own file. The words hold no code and no value."""

from bisect import bisect_right
from collections.abc import Mapping

from msgspec.structs import replace

from grader.records import Cause, Finding, PartResult, Result

# Each completes "Look at…".
SLIPS = {
    "argument": "the arguments of a call",
    "axis": "which axis is used",
    "best": "a best value so far that is compared here, but not brought up to date",
    "branch": "the choice between `if`, `elif` and `while`",
    "brackets": "where the brackets stand",
    "call": "a method that is named but not called",
    "case": "a special case that has to be handled just before this",
    "comparison": "the comparison",
    "condition": "the condition",
    "conversion": "the type of an argument, which has to be converted first",
    "copy": "whether this works on a copy, or on the original",
    "early_return": "a `return` that ends the loop before every item has been seen",
    "empty": "what happens when an argument is empty",
    "empty_test": "how it tests for emptiness",
    "exit": "when the loop or function ends",
    "extra": "a step or term that does not belong",
    "formula": "the expression",
    "function": "which function or attribute is used",
    "generator": "where the random numbers come from",
    "indentation": "the indentation",
    "index": "the index or slice",
    "last_statement": "a step that is missing after this",
    "logic": "`and`, `or` and `not`",
    "loop": "what the loop runs over",
    "name": "which variable is used",
    "needless": "a statement that does harm",
    "no_result": "a call that works in place, and returns nothing",
    "number": "a number",
    "off_by_one": "something that is off by one",
    "operator": "an operator",
    "order": "the order of things",
    "own_copy": "an argument that is changed, where a copy is needed",
    "path": "what is returned when the code gets past this point without meeting a `return`",
    "raise": "an error that is made but not raised",
    "return": "a missing `return`",
    "sequence": "the order of the statements",
    "sign": "a sign",
    "start": "a starting value or limit",
    "statement": "a step that is missing just before this",
    "step": "a step or term that is missing",
    "text": "a value in quotes",
    "truth": "a `True` or `False`",
    "type": "the type of a value",
    "unused": "a result that is worked out but not kept",
    "update": "whether the variable is replaced or added to",
    "value": "a fixed value",
    # These come from no edit.
    "astray": "the value that is worked out",
    "block": "what the block works out",
    "helper": "the helper",
}


def cause_of(part: PartResult, finding: Finding) -> Cause:
    assert part.unexplained
    runs = part.unexplained.places
    found = (runs[max(bisect_right(runs, node, key=lambda run: run[0]) - 1, 0)][1] for node in finding.nodes)
    places = list(dict.fromkeys(found))
    return Cause(text=_words(part, finding, len(places)), places=places, finding=finding)


def findings_in(answer: Result) -> dict[str, Finding]:
    """What a judge's answer to a `Search` has shown, by code."""
    return {
        part.unexplained.code: part.cause.finding
        for part in answer.parts
        if part.unexplained and part.cause and part.cause.finding
    }


def with_causes(result: Result, findings: Mapping[str, Finding | None]) -> Result:
    """A failure that has no finding was searched in vain, and waits no longer either."""

    def explained(part: PartResult) -> PartResult:
        finding = part.unexplained and findings.get(part.unexplained.code)
        return replace(part, cause=cause_of(part, finding) if finding else part.cause, unexplained=None)

    return replace(result, parts=[explained(part) if part.unexplained else part for part in result.parts])


def _words(part: PartResult, finding: Finding, lines: int) -> str:
    def named(title: str) -> str:
        return f"“{title}”" if part.in_notebook else f"`{title}`"

    sentences = []
    if finding.helper:
        helper = named(finding.helper)
        sentences.append(f"With a correct {helper} in place of yours, this passes every check.")
        if finding.kind == "helper":
            sentences.append(f"Look at {helper}, and at how it is used here.")
    if finding.mended_first:
        helpers = " and ".join(map(named, finding.mended_first))
        sentences.append(f"Mend {helpers} first. What follows was found with that put right.")
    if finding.kind != "helper":
        sentences.append(_about_the_lines(finding, lines))
    return " ".join(sentences)


def _about_the_lines(finding: Finding, lines: int) -> str:
    if finding.kind in ("astray", "block"):
        where = "at one of these lines" if lines > 1 else "at this line"
        where += " or in the block below it" * (finding.kind == "block")
        return (
            f"The values first go astray {where}, by a slip or a missing step. "
            "With the right value at that point, the code passes every check."
        )
    slips = list(dict.fromkeys(SLIPS[kind] for kind in (finding.kind, *finding.other_kinds)))
    where = "these lines" if lines > 1 else "this line"
    if finding.relation == "all":
        count = "Three" if finding.other_kinds[1:] else "Two"
        change, slip = f"{count} small changes at {where} make", ", and at ".join(slips)
    elif finding.relation == "either" and lines > 1:
        change, slip = "One small change at any one of these lines makes", ", or at ".join(slips)
    else:
        change, slip = f"One small change at {where} makes", slips[0]
    if "formula" in (finding.kind, *finding.other_kinds):  # A whole expression may have been replaced.
        change = change.replace(" small", "")
    return f"{change} the code pass every check. Look at {slip}."
