// Each sound, as notes for the instruments of sounds.js. The tunes are all in C, so that they may overlap.

const note = (semitones) => 523.25 * 2 ** (semitones / 12);

function horn({ tone }, at, length, notes, level) {
  for (const n of notes) {
    tone(at, length, note(n), level, { type: "sawtooth", band: note(n) * 1.5, q: 0.9, swell: 0.3 });
    tone(at, length, note(n), level, { type: "triangle", swell: 0.5, wobble: [6, 10] });
  }
}

export const TUNES = {
  ghost({ tone }) {
    for (const n of [1, 2]) {
      tone(0, 0.9, [330 * n, 560 * n, 520 * n, 350 * n], 0.17 / n ** 3, { swell: 0.65, wobble: [6, 45] });
    }
  },
  frog({ call }) {
    for (let i = 0; i < 5; i++) call(i * 0.028, 0.035, 190, 800, 0.9);
    for (let i = 0; i < 6; i++) call(0.22 + i * 0.02, 0.03, 250 + i * 14, 1100 + i * 90, 0.9);
  },
  chicken({ call }) {
    for (const at of [0, 0.14, 0.28]) call(at, 0.1, [430, 330], [1200, 700], 0.7);
    call(0.42, 0.36, [480, 780, 740, 600], [900, 1600, 1200], 0.6, { wobble: [38, 50] });
  },
  piglet({ call, noise }) {
    for (const at of [0, 0.28]) {
      noise(at, 0.12, 600, 0.5, { swell: 0.3 });
      call(at, 0.24, [170, 290, 230], [500, 900, 2200], 1, { q: 3, swell: 0.55, wobble: [45, 180] });
    }
  },
  sneeze({ call, noise }) {
    call(0, 0.22, [300, 370], 1000, 0.3, { swell: 0.6 });
    call(0.26, 0.28, [350, 500], 1150, 0.4, { swell: 0.7 });
    noise(0.6, 0.3, [3600, 1800], 0.7, { q: 1.2 });
    call(0.67, 0.4, [560, 240], [700, 350], 0.4, { swell: 0.35 });
  },
  // Pegs pass evenly by angle, and the wheel brakes evenly: the last one falls just before it stops.
  spin({ ticks }, ms = 4000) {
    const seconds = Math.min(ms, 10000) / 1000;
    const pegs = Math.ceil(seconds * 9);
    ticks(Array.from({ length: pegs }, (_, i) => seconds * (1 - Math.sqrt(1 - i / (pegs - 0.8)))));
  },
  whirl({ ticks }, ms = 5000) {
    ticks(Array.from({ length: Math.ceil(Math.min(ms, 5000) / 100 - 0.5) }, (_, i) => i / 10));
  },
  reveal(band) {
    horn(band, 0, 0.16, [-5, -1], 0.11);
    horn(band, 0.15, 0.9, [-5, 0, 4], 0.08);
    band.bell(0.15, 0.9, note(12), 0.1);
  },
  flip({ tone, noise }) {
    noise(0, 0.07, [3200, 1500], 0.6, { q: 0.8 });
    tone(0, 0.08, [520, 180], 0.28);
  },
  card({ noise, bell }) {
    noise(0, 0.36, [500, 2600], 0.45, { swell: 0.6 });
    bell(0.3, 0.4, note(7), 0.2);
    bell(0.38, 0.7, note(12), 0.22);
  },
  joker({ tone }) {
    const type = "triangle";
    for (const [i, n] of [-5, -2, 0, 1].entries()) tone(i * 0.12, 0.16, note(n), 0.4, { type });
    tone(0.52, 0.6, [note(5), note(7), note(7)], 0.22, { type, swell: 0.4, wobble: [13, 90] });
  },
  // A small speaker plays no bass, so the heart has overtones.
  match_point({ tone }) {
    for (const at of [0, 0.2, 0.7, 0.9]) tone(at, 0.22, [190, 70], 0.42, { type: "triangle" });
    tone(0.7, 1.2, [note(-12), note(-5), note(2)], 0.17, { type: "triangle", swell: 0.7, wobble: [7, 20] });
  },
  penalty({ tone, noise }) {
    const slide = [650, 1400, 1000, 620, 380];
    tone(0, 0.95, slide, 0.14, { swell: 0.8, wobble: [9, 35] });
    noise(0, 0.95, slide, 0.3, { q: 9, swell: 0.8 });
  },
  vote({ tone }) {
    tone(0, 0.11, [380, 1100], 0.3, { swell: 0.08 });
  },
  join({ tone }) {
    tone(0, 0.14, [note(4), note(12)], 0.2, { swell: 0.3 });
    tone(0.13, 0.28, [note(7), note(16), note(16)], 0.17, { swell: 0.4 });
  },
  too_soon({ tone }) {
    tone(0, 0.6, [180, 340, 380], 0.22, { type: "triangle", swell: 0.2, wobble: [15, 260] });
  },
  camera({ tone, noise }) {
    for (const [i, at] of [0, 0.1].entries()) {
      noise(at, 0.06, 3400 - i * 1200, 0.65, { q: 1 });
      tone(at, 0.04, [900 - i * 300, 300], 0.25);
    }
  },
  // Three people, each at a pace of their own. No two rounds are alike, so that several make a crowd.
  applause({ claps }) {
    for (const band of [900, 1400, 2000]) {
      const [start, pace] = [Math.random() * 0.04, 0.14 + Math.random() * 0.05];
      const times = Array.from({ length: 6 }, (_, i) => start + i * pace + Math.random() * 0.03);
      claps(times, band * (0.9 + Math.random() * 0.2), 0.9);
    }
  },
  best({ bell }) {
    for (const [i, n] of [0, 4, 7, 12, 16].entries()) bell(i * 0.06, 0.4, note(n), 0.16);
  },
  // A drum roll, and then the first place.
  podium(band) {
    for (let i = 0; i < 4; i++) {
      const strokes = Array.from({ length: 4 }, (_, stroke) => (i * 4 + stroke) * 0.065);
      band.claps(strokes, 500, 0.5 + i * 0.25);
    }
    band.tone(0, 1.1, note(-17), 0.12, { type: "triangle", swell: 0.9 });
    for (const [i, n] of [-5, -5, -5, 0].entries()) horn(band, 1.1 + i * 0.13, 0.15, [n, n + 12], 0.1);
    horn(band, 1.65, 1.5, [-12, -5, 4, 7, 12], 0.06);
    band.noise(1.65, 1.2, 3200, 0.2, { q: 0.7 });
    for (const [i, n] of [24, 19, 16, 24].entries()) band.bell(1.9 + i * 0.14, 0.7, note(n), 0.06);
  },
  moon({ bell }) {
    for (const [i, n] of [7, 4].entries()) bell(i * 0.26, 0.65, note(n), 0.26);
  },
  goodnight({ bell, tone }) {
    for (const [i, n] of [7, 4, 5, 2, 0].entries()) bell(i * 0.32, 1.1, note(n), 0.2);
    for (const n of [-12, -8]) tone(1.28, 1.1, note(n), 0.08, { type: "triangle", swell: 0.3 });
  },
  time_up({ bell }) {
    for (const [i, n] of [12, 7, 12, 7].entries()) bell(i * 0.16, 0.6, note(n), 0.2);
  },
  fanfare(band) {
    for (const [i, n] of [-5, 0, 4, 7, null, 4, 5, 9, null, 7, 11].entries()) {
      if (n !== null) horn(band, i * 0.14, 0.22, [n, n - 12], 0.1);
    }
    horn(band, 1.6, 1.5, [-12, 0, 4, 7, 12], 0.06);
    for (const [i, n] of [12, 16, 19, 24].entries()) band.bell(1.75 + i * 0.13, 0.8, note(n), 0.07);
  },
};
