"""What our components need in the browser: their own scripts and style sheets, and plotly.js."""

from importlib.resources import files

import plotly
from streamlit.components.v1 import declare_component

_PLOTLY_FOLDER = files("plotly") / "package_data"


def source(*paths: str) -> str:
    """Files under `sscn/ui/`, joined. A component's script is a single module, so its parts do not import."""
    return "\n".join(files("sscn.ui").joinpath(path).read_text(encoding="utf-8") for path in paths)


def plotly_source() -> str:
    return (_PLOTLY_FOLDER / "plotly.min.js").read_text(encoding="utf-8")


def serve_plotly() -> str:
    """Serve the installed plotly.js as a file. As component code, its 4.7 MB would be hashed on every run."""
    folder = declare_component("plotly", path=str(_PLOTLY_FOLDER))
    return f"component/{folder.name}/plotly.min.js?v={plotly.__version__}"
