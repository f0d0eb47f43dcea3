// One burst of confetti from the middle of a canvas.

const COLOURS = ["#a094ff", "#ff8d77", "#38d1bd", "#f5bd4f", "#fff"];
const PIECES = 160;
const SECONDS = 3.2;
const DRAG = 2.6;
const FALL = 70;

let frame = 0;

/** @param {HTMLCanvasElement} canvas */
export function throwConfetti(canvas) {
  const context = canvas.getContext("2d");
  if (!context) return;
  const width = (canvas.width = canvas.clientWidth);
  const height = (canvas.height = canvas.clientHeight);
  const pieces = Array.from({ length: PIECES }, (_, i) => ({
    angle: Math.random() * 2 * Math.PI,
    reach: (0.15 + Math.random() * 0.45) * Math.max(width, height),
    size: 4 + Math.random() * 6,
    spin: 3 + Math.random() * 9,
    colour: COLOURS[i % COLOURS.length],
  }));
  const start = performance.now();

  const paint = () => {
    const seconds = (performance.now() - start) / 1000;
    context.clearRect(0, 0, width, height);
    if (seconds > SECONDS) return;
    context.globalAlpha = Math.min(1, SECONDS - seconds);
    for (const { angle, reach, size, spin, colour } of pieces) {
      const distance = reach * (1 - Math.exp(-DRAG * seconds));
      const x = width / 2 + Math.cos(angle) * distance;
      const y = height * 0.42 + Math.sin(angle) * distance * 0.7 + FALL * seconds ** 2;
      context.fillStyle = colour;
      context.beginPath();
      context.ellipse(x, y, size, size * Math.abs(Math.cos(spin * seconds)), angle, 0, 2 * Math.PI);
      context.fill();
    }
    frame = requestAnimationFrame(paint);
  };
  cancelAnimationFrame(frame);
  paint();
}
