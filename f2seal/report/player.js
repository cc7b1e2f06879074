const audio = document.querySelector("audio");
const chart = document.querySelector(".chart");

function playFrom(seconds) {
  audio.currentTime = seconds;
  if (audio.currentSrc) audio.play();
}

for (const button of document.querySelectorAll("button[data-start]")) {
  button.addEventListener("click", () => playFrom(Number(button.dataset.start)));
}

if (chart) {
  const duration = Number(chart.dataset.duration);
  for (const track of chart.querySelectorAll(".track")) {
    track.addEventListener("click", (event) => {
      const box = track.getBoundingClientRect();
      playFrom(((event.clientX - box.left) / box.width) * duration);
    });
  }
  audio.addEventListener("timeupdate", () => {
    chart.style.setProperty("--at", `${Math.min(audio.currentTime / duration, 1) * 100}%`);
  });
}

document.querySelector("input[type=file]").addEventListener("change", (event) => {
  const [file] = event.target.files;
  if (!file) return;
  audio.src = URL.createObjectURL(file);
  document.querySelector("#playing").textContent =
    "The player holds the file that you chose. This page has not checked it.";
});
