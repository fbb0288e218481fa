import streamlit as st

from sscn.ui.experiment_form import experiment_form
from sscn.ui.pickers import pick_sample
from sscn.ui.run_board import run_board
from sscn.ui.text import engine_starting, errors_shown

st.container(horizontal=True).title("Train")
st.write(
    "Watch a validation sample's labels improve as the curves grow. Runs queue up, and go on when you close the tab."
)
picked = pick_sample(uploads=False)
draft = experiment_form(picked.dataset, training=True)
launch_area = st.container()
with launch_area, engine_starting():
    from sscn.ui.launcher import launcher

run_board(picked)
with launch_area, errors_shown():  # last, since it times a few steps
    launcher(draft, picked.dataset)
