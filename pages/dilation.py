import streamlit as st

from sscn.ui.pickers import pick_sample

LAYERS = 6

st.title("Dilation")
st.write(
    "A sparse convolution (SC) wakes every site that its window touches, so a surface thickens with each layer. "
    "A submanifold one (SSC) computes only where the input was active. Step through the layers, and drag to turn."
)
picked = pick_sample()
with st.spinner("Starting the engine. The first time, its kernels are compiled too."):
    from sscn.figures.charts import line_chart
    from sscn.figures.samples import growth_scenes, view_of
    from sscn.ui.cached import growth_of
    from sscn.ui.viewer import show_scenes

row = st.container(horizontal=True, vertical_alignment="center", gap="large")
layer = row.slider("Layers of 3 × 3 × 3", 0, LAYERS, 2, key="layers", bind="query-params")
across = row.select_slider("Voxels across", [16, 24, 32, 48, 64], 32, key="voxels", bind="query-params")
cut_open = row.toggle("Cut open", True, key="cut", bind="query-params", help="Hide the nearer half of the woken sites.")

growth = growth_of(picked, across, LAYERS)
sc, ssc = growth_scenes(growth, layer, view_of(picked.sample), cut_open)
panes = {f"SC: {growth.sc_sites[layer]:,} active sites": sc, f"SSC: {growth.ssc_sites[layer]:,} active sites": ssc}
show_scenes(panes, key="dilation", camera_key=picked.dataset.kind)

sites, flops = st.columns(2)
counts = {"SSC": list(enumerate(growth.ssc_sites)), "SC": list(enumerate(growth.sc_sites))}
pairs = {"SSC": list(enumerate(growth.ssc_pairs)), "SC": list(enumerate(growth.sc_pairs))}
sites.plotly_chart(line_chart(counts, "Layers", "Active sites"), key="sites")
flops.plotly_chart(line_chart(pairs, "Layers", "FLOPs so far, per pair of planes"), key="flops")
