import streamlit as st

from sscn.experiments.comparison import benchmarks_of, points_of, results_on
from sscn.experiments.library import trained_models
from sscn.figures.series import in_series
from sscn.figures.tradeoff import tradeoff_chart
from sscn.ui.tradeoff import show_chart

st.title("Compare")
st.write("Each point is a trained model. Up and to the left is better; a multiply-add counts as one FLOP.")

results, _ = results_on(trained_models(), "val")
benchmarks = {benchmark.title: benchmark for benchmark in benchmarks_of(results)}
if not benchmarks:
    st.info("No run has finished yet. Train some on the Train page.")
    st.stop()

benchmark = benchmarks[st.selectbox("Benchmark", benchmarks, key="benchmark", bind="query-params")]
points = points_of(result for result in results if result.benchmark == benchmark)
show_chart(tradeoff_chart(in_series(points, "family")), "tradeoff")
