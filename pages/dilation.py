import streamlit as st

from sscn.ui.dilation.settings import choose_settings, lesson_buttons
from sscn.ui.text import engine_starting

DILATION = (
    "A sparse convolution (SC) wakes every site that its window touches, so a thin shape thickens with each layer. "
    "A submanifold one (SSC) computes only where the input was active. Press Play and compare the counters."
)
WINDOW = (
    "Under each picture is the outlined site's window: green inputs are active, and red ones are not. "
    "SC and SSC pay for the *a* active ones alone (the paper's Table 2), and SSC pays nothing at an inactive site."
)
FIELD = (
    "The coloured inputs are those on which the outlined site depends. SSC passes information only between active "
    "neighbours, so it stops at a gap, until downsampling makes the two sides neighbours."
)

with st.container(gap="xsmall"):
    with st.container(horizontal=True, vertical_alignment="center", gap="xsmall"):
        st.title("Dilation")
        lesson_buttons()
    guide = st.empty()
settings = choose_settings()
guide.write(FIELD if settings.show_field else WINDOW if settings.site else DILATION)

with engine_starting():
    from sscn.figures.film import make_film
    from sscn.ui.dilation.player import export_buttons, show_player

film = make_film(
    settings.inputs, settings.stack, settings.site, show_field=settings.show_field, cut_open=settings.cut_open
)
show_player(film)
export_buttons(film, settings.source)
