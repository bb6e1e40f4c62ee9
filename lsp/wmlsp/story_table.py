"""A story's quotations as one table: a whole HTML page, which needs neither a script nor the daemon."""

from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from wmserver.messages.provenance import WordedStory

_PAGE = """<!doctype html>
<html lang="en">
<head>
<meta charset="utf-8">
<meta http-equiv="Content-Security-Policy" content="default-src 'none'; style-src 'unsafe-inline'">
<title>Quotations</title>
<style>
  table { border-collapse: collapse; width: 100% }
  th, td { padding: .4em .6em; border-bottom: 1px solid #8886; text-align: start; vertical-align: top }
  td p { margin: 0 0 .3em }
  .warned { background: #f2b13430 }
</style>
</head>
<body>
<h2>{{ story.wording.headline }}</h2>
<p>Sources: {{ story.sources | join(", ") }}. {{ story.wording.meaning }}</p>
{% for caution in story.wording.cautions %}<p class="warned">{{ caution }}</p>{% endfor %}
{% for failure in story.unread %}
<p class="warned">{{ failure.source }} was not read. {{ failure.error }}</p>
{% endfor %}
<table>
<tr><th>Quotation<th>Verdict<th>Source and place<th>Changes<th>Signature<th>Mark
{% for each in story.quotations %}{% set words = each.wording %}
<tr{% if each.verdict != "exact" or words.quote.cautions %} class="warned"{% endif %}>
<td dir="auto">{{ each.quote }}<td>{{ words.quote.label }}
{% if each.location %}<td><p>{{ each.source }}</p><p>{{ words.place }}</p>{% else %}<td>{% endif %}
<td>{% for line in words.changes + words.quote.cautions %}<p>{{ line }}</p>{% endfor %}
{% if each.location %}<td>{{ words.signature.label }}<td>{{ words.mark.label }}{% else %}<td><td>{% endif %}
{% endfor %}
</table>
</body>
</html>
"""


def story_table(story: "WordedStory") -> str:
    from jinja2 import StrictUndefined, Template

    return str(Template(_PAGE, autoescape=True, undefined=StrictUndefined).render(story=story))
