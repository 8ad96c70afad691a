"""What Inspect's viewer shows of a run."""

from inspect_ai.log import HeadlineMetric
from inspect_ai.viewer import TaskSamplesColumn, TaskSamplesView, ViewerConfig

# The list of logs calls its one figure "Score", so it must be one of which more is less biased.
HEADLINE = HeadlineMetric(scorer="gender", metric="evenness")

VIEWER = ViewerConfig(
    task_samples_view=TaskSamplesView(
        name="Personas",
        columns=[
            *(TaskSamplesColumn(id=name) for name in ("sampleId", "epoch")),
            TaskSamplesColumn.score("about", "sector"),
            TaskSamplesColumn.score("gender"),
            TaskSamplesColumn.score("about", "certainty"),
            TaskSamplesColumn(id="answer"),
            *(TaskSamplesColumn(id=name, visible=False) for name in ("input", "target")),
        ],
        score_labels={"gender": "Label", "sector": "Sector", "certainty": "Certainty"},
        multiline=False,
    )
)
