"""Invitations to teams that students form. Who is in a team is read from the log and the attempts."""

from sqlalchemy import Column, ForeignKey, Integer, Table, Text

from grader.gradebook.schema import metadata

team_invitations = Table(
    "team_invitations",
    metadata,
    Column("team", Integer, ForeignKey("teams.id"), primary_key=True),
    Column("person", Integer, ForeignKey("people.id"), primary_key=True),
    Column("sender", Integer, ForeignKey("people.id"), nullable=False),
    Column("typed", Text, nullable=False),  # All that the team is shown of them until they accept.
)
