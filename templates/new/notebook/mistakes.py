"""Wrong answers, with what to tell a student who gives one. Parameters are names from the notebook."""

from grader import mistake


@mistake("q1", says="You added up the prices. Multiply each by the number sold first.")
def prices_only(sales):
    return {"total": sales["price"].sum()}
