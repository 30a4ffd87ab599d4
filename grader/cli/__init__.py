"""The `grader` command. Each subcommand parses, calls and shows; none holds a rule about grades."""

import sys
from importlib import import_module
from typing import Any

import click

from grader.errors import GraderError, did_you_mean

# Each command is `command` in the module of its name, imported only when it runs.
COMMANDS = {
    "Anyone": {
        "demo": "Grade a small made-up class and show its reports.",
        "list": "List the topics and assignments.",
    },
    "Students": {
        "start": "Copy a topic's exercise to work on.",
        "check": "Check your work and explain what fails.",
        "hint": "Give one more hint for the failing task.",
        "quiz": "Take a topic's quiz.",
        "practice": "Do whatever is most useful next.",
        "progress": "Show your mastery by unit and topic.",
        "submit": "Hand your work in.",
    },
    "Instructors": {
        "grade": "Grade a class and write its reports.",
        "mark": "Mark written answers and plots in your browser.",
        "adjust": "Record an extension, override, excuse or comment.",
        "export": "Write grades, feedback, quiz banks or an autograder.",
        "serve": "Run the course server.",
    },
    "Authors": {
        "new": "Make a course, or add a topic to one.",
        "import": "Move an assignment over from Otter or nbgrader.",
        "verify": "Prove that a course's checks and quizzes are sound.",
        "release": "Write an assignment's handout.",
    },
}


class CommandError(click.ClickException):
    exit_code = 2  # 1 is for work that fails its checks.


class Commands(click.Group):
    def list_commands(self, ctx: click.Context) -> list[str]:
        return [name for group in COMMANDS.values() for name in group]

    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command | None:
        if cmd_name not in self.list_commands(ctx):
            return None
        command: click.Command = import_module(f"grader.cli.{cmd_name}").command
        return command

    def resolve_command(
        self, ctx: click.Context, args: list[str]
    ) -> tuple[str | None, click.Command | None, list[str]]:
        if args[0] == "help" and not ctx.resilient_parsing:
            if len(args) == 1:
                click.echo(ctx.get_help())
                ctx.exit()
            args = [*args[1:], "--help"]
        names = self.list_commands(ctx)
        if args[0] not in names and not ctx.resilient_parsing:
            ctx.fail(f"There is no command {args[0]}.{did_you_mean(args[0], names)}")
        return super().resolve_command(ctx, args)

    def format_commands(self, ctx: click.Context, formatter: click.HelpFormatter) -> None:
        for reader, group in COMMANDS.items():
            with formatter.section(reader):
                formatter.write_dl([(name.ljust(8), summary) for name, summary in group.items()])

    def invoke(self, ctx: click.Context) -> Any:
        for stream in (sys.stdout, sys.stderr):
            if hasattr(stream, "reconfigure"):
                stream.reconfigure(errors="replace")  # A terminal that is not UTF-8 still gets its output.
        try:
            return super().invoke(ctx)
        except BrokenPipeError:
            raise
        except (GraderError, OSError) as error:
            raise CommandError(_describe(error)) from error


def _describe(error: Exception) -> str:
    if isinstance(error, OSError) and error.strerror:
        return f"{error.filename or 'A file'}: {error.strerror}. Put that right, then run the command again."
    return str(error)


@click.group(cls=Commands, context_settings={"help_option_names": ["-h", "--help"]})
@click.option("--course", metavar="DIR", help="The course. [default: the working folder's, else built in]")
@click.version_option(package_name="exercise-grader")
def main(course: str | None) -> None:
    """Auto-graded exercises and quizzes for data modelling and analytics.

    \b
    Example:
      grader start simple_regression
      grader check
    """
