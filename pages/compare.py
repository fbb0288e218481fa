import streamlit as st

from sscn.experiments.describe import describe_config
from sscn.experiments.library import by_benchmark, trained_models
from sscn.figures.charts import tradeoff_chart
from sscn.ui.text import plain

st.title("Compare")
st.write("Each point is a trained model. Up and to the left is better; a multiply-add counts as one FLOP.")

groups = by_benchmark(trained_models())
if not groups:
    st.info("No run has finished yet. Train some on the Train page.")
    st.stop()

titles = {key: f"{key.dataset}, {key.protocol} protocol, data {key.data_fingerprint[:6]}" for key in groups}
benchmark = st.selectbox("Benchmark", groups, format_func=titles.__getitem__, key="benchmark", bind="query-params")
models = groups[benchmark]
st.plotly_chart(tradeoff_chart(models), key="tradeoff")

part = "" if benchmark.complete else " This is only a part of the official split."
st.caption(plain(f"Measured on the validation split of {models[0].run.origin.data_title}.{part}"))
rows = [
    {
        "name": entry.run.name,
        "score, %": round(summary.headline, 2),
        "FLOPs": round(summary.flops),
        "views": summary.views,
    }
    | {key: value for key, value in describe_config(entry.run.config).items() if key not in ("dataset", "protocol")}
    for entry in models
    if (summary := entry.summary)
]
st.dataframe(
    rows, hide_index=True, placeholder="", column_config={"FLOPs": st.column_config.NumberColumn(format="localized")}
)
