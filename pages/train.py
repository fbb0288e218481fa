import streamlit as st

from sscn.experiments.jobs import submit
from sscn.ui.experiment_form import experiment_form
from sscn.ui.pickers import pick_dataset
from sscn.ui.run_board import run_board
from sscn.ui.text import errors_shown, plain

st.title("Train")
st.write("Runs wait in a queue and train one at a time, in a process that goes on when you close this tab.")
dataset = pick_dataset()

with errors_shown():
    config, command = experiment_form(dataset)
    row = st.container(horizontal=True, vertical_alignment="center")
    if row.button("Train", type="primary"):
        st.toast(plain(f"Queued {submit(config).name}"))
    row.code(command, "bash", wrap_lines=True)

run_board(dataset.name)
