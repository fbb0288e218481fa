// The player as a Streamlit component: the browser's half of player.py.

const players = new WeakMap();

// Streamlit calls this again whenever the data or the theme changes.
export default function ({ data, parentElement, setTriggerValue }) {
  if (!players.has(parentElement)) players.set(parentElement, new Player(parentElement));
  const player = players.get(parentElement);
  player.allowEdits((edit) => setTriggerValue("edit", edit));
  player.show(data.film, () => loadPlotly(data.plotlyPath));
  return () => {
    players.delete(parentElement);
    player.remove();
  };
}
