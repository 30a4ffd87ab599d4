"""What `grader submit` talks to. It is signed in by the link's own token, sent as a bearer token."""

from flask import Blueprint, Response, abort, request

from grader.gradebook.standing import with_marks
from grader.intake.archive import read_upload
from grader.records import for_student, pack
from grader.report import wording
from grader.web.context import own_admission, person, site, when
from grader.web.handing_in import DropsTasks, HandInRefused, count_upload, hand_in
from grader.web.students import find_attempt
from grader.workflow.upload_protocol import MEDIA_TYPE, Receipt, ServerVerdict, items_of

routes = Blueprint("api", __name__, url_prefix="/api/<name>/attempts")


@routes.post("")
def upload(name: str) -> Response:
    student, assignment = person(), own_admission(name).assignment
    count_upload(student.id)
    try:
        work = read_upload(student.id, "work.zip", request.get_data())
        attempt, remarks = hand_in(name, student.id, work, despite_dropped="despite_dropped" in request.args)
    except DropsTasks as doubt:
        abort(409, f"Nothing was handed in. {doubt}")
    except HandInRefused as refusal:
        abort(422, f"Nothing was handed in. {refusal}")
    receipt = Receipt(
        attempt=attempt.id,
        number=attempt.arrival,
        who=f"{student.name} ({student.id})" if student.name not in ("", student.id) else student.id,
        received=when(attempt.submitted_at, assignment, seconds=True) if attempt.submitted_at else "",
        items=items_of(site().book.submission(attempt).files),
        remarks=remarks,
        page=f"{site().address}/assignments/{name}/attempts/{attempt.id}",
    )
    return Response(pack(receipt), 201, mimetype=MEDIA_TYPE)


@routes.get("/<int:attempt_id>")
def verdict(name: str, attempt_id: int) -> Response:
    admission = own_admission(name)
    shown = admission.shown(find_attempt(admission, attempt_id))
    reply = ServerVerdict()
    if shown:
        result, standing = shown
        remarks = [f"{label}: {amount}" for label, amount in wording.adjustments(standing)]
        if admission.quiz_marks_wait:
            remarks.append(
                "The quiz's marks are shown once the assignment closes, or the staff release them."
            )
        elif admission.standing.attempt != attempt_id:
            remarks.append(f"The attempt that counts is number {admission.standing.attempt_number}.")
        reply = ServerVerdict(for_student(with_marks(result, standing.part_scores)), remarks)
    return Response(pack(reply), mimetype=MEDIA_TYPE)
