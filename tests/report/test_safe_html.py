"""A student's Markdown shows as in Jupyter, and runs and loads nothing."""

import pytest

from grader.report.safe_html import markdown_html, output_html

RUN = "document.title='ran'"
ACTIVE = [
    f"<script>{RUN}</script>",
    f'<img src="x" onerror="{RUN}">',
    f'<svg onload="{RUN}" width="9" height="9"><script>{RUN}</script></svg>',
    f'<iframe srcdoc="<script>parent.{RUN}</script>"></iframe>',
    f'[link](javascript:{RUN}) <a href="javascript:{RUN}">link</a>',
    f"$\\text{{<img src=x onerror={RUN}>}}$ $\\href{{javascript:{RUN}}}{{x}}$",
    '![far](http://127.0.0.1:9/a.png) <p style="background:url(http://127.0.0.1:9/b.png)">x</p>',
    '<link rel="stylesheet" href="http://127.0.0.1:9/c.css"><style>body{display:none}</style><form><input>',
]


def test_nothing_runs_loads_or_leads_anywhere(page):
    requests = []
    page.route("http://**", lambda route: (requests.append(route.request.url), route.abort()))
    page.set_content("".join(show(text) for text in ACTIVE for show in (markdown_html, output_html)))
    assert (page.title(), requests) == ("", [])
    assert page.locator("script, iframe, svg, style, link, form, [href], [onerror], [style]").count() == 0


def test_formulas_tables_and_pasted_images_show():
    image = "data:image/png;base64,AAAA"
    html = markdown_html("$x^2$\n\n|a|b|\n|-|-|\n|1|2|\n\n![](attachment:a.png)", {"attachment:a.png": image})
    for piece in ("<msup", "<td>2</td>", f'src="{image}"'):
        assert piece in html


@pytest.mark.parametrize("text", ["if a<b and c>d", "<!-- skewed -->", "It costs $5 or $6", "<class 'int'>"])
def test_no_words_are_lost(text):
    assert markdown_html(text).striptags() == text
