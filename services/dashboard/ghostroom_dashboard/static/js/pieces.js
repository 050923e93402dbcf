// The music, as lead sheets for music.js. It is all in C major or A minor, as the sounds are.
//
// A bar is a chord and the melody's eighths. In any line of eighths, "-" holds a note and "." is a rest.
// `bass` and `harmony` are played in every bar, and number the notes of its chord.
// `form` is the order of the phrases, each with the instrument that has the melody.

// Two notes for the bass, and three for the harmony.
export const CHORDS = {
  C: "C3 G2 G3 C4 E4",
  C7: "C3 G2 Bb3 C4 E4",
  Dm: "D3 A2 A3 D4 F4",
  D7: "D3 A2 A3 C4 F#4",
  Em: "E3 B2 G3 B3 E4",
  E7: "E3 B2 G#3 B3 D4",
  F: "F2 C3 A3 C4 F4",
  Fm: "F2 C3 Ab3 C4 F4",
  G: "G2 D3 G3 B3 D4",
  G7: "G2 D3 B3 D4 F4",
  Am: "A2 E3 A3 C4 E4",
  A7: "A2 E3 G3 C#4 E4",
};

// A waltz, on a music box that somebody left in the attic.
const lobby = {
  bpm: 132,
  level: 1,
  bass: "1 - - . . .",
  harmony: ". . 345 . 345 .",
  form: [
    ["question", "box"],
    ["answer", "box"],
    ["ghost", "whistle"],
    ["stairs", "box"],
    ["question", "whistle"],
    ["answer", "whistle"],
    ["ghost", "marimba"],
    ["stairs", "marimba"],
  ],
  phrases: {
    question: `
      C   E5  -   G5  -   E5  D5
      C   C5  -   -   -   G4  -
      F   A4  -   C5  -   F5  -
      C   E5  -   -   -   -   .
      Dm  D5  -   F5  -   D5  C5
      G7  B4  -   -   -   G4  -
      C   C5  -   D5  -   E5  -
      G   D5  -   -   -   -   .`,
    answer: `
      C   E5  -   G5  -   E5  D5
      C7  C5  -   -   -   Bb4 -
      F   A4  -   C5  -   A5  -
      Fm  Ab5 -   -   -   F5  -
      C   E5  -   G5  -   C5  -
      D7  D5  -   F#5 -   A5  -
      G7  G5  -   F5  -   B4  -
      C   C5  -   -   -   -   .`,
    ghost: `
      Am  A4  -   C5  -   E5  -
      Am  A5  -   -   -   E5  -
      E7  G#5 -   E5  -   D5  -
      E7  B4  -   -   -   -   .
      Dm  F5  -   E5  -   D5  -
      Am  E5  -   C5  -   A4  -
      E7  B4  -   D5  C5  B4  G#4
      Am  A4  -   -   -   -   .`,
    stairs: `
      F   A5  -   -   G5  F5  -
      G7  G5  -   -   F5  D5  -
      Em  E5  -   G5  -   B5  -
      Am  A5  -   -   -   E5  -
      Dm  F5  -   -   E5  D5  -
      D7  F#5 -   -   G5  A5  -
      G   B5  -   A5  -   G5  -
      G7  F5  -   D5  -   B4  -`,
  },
};

// A circus galop. A spin gets one phrase, and each ends on the chord that the reveal resolves.
const spin = {
  bpm: 240,
  level: 0.7,
  bass: "1 . . . 2 . . .",
  harmony: ". . 345 . . . 345 .",
  form: ["climb", "creep", "tumble", "knock", "slide", "hop"].map((phrase) => [phrase, "marimba"]),
  phrases: {
    climb: `
      C   C5  E5  G5  E5  C5  E5  G5  E5
      A7  C#5 E5  A5  E5  C#5 E5  A5  E5
      D7  D5  F#5 A5  F#5 D5  F#5 A5  C6
      G7  B5  -   G5  -   F5  -   .   .`,
    creep: `
      Am  A4  .   C5  .   E5  D#5 E5  .
      F   A4  .   C5  .   F5  E5  F5  .
      D7  A4  .   D5  .   F#5 F5  F#5 .
      G7  G5  .   B4  D5  F5  -   .   .`,
    tumble: `
      C   G5  F#5 G5  E5  C5  .   E5  .
      F   A5  G#5 A5  F5  C5  .   F5  .
      Fm  Ab5 G5  Ab5 F5  C5  .   F5  .
      G7  D5  F5  G5  A5  B5  -   .   .`,
    knock: `
      Am  E5  E5  .   E5  C5  .   A4  .
      E7  E5  E5  .   E5  D5  .   B4  .
      Dm  F5  F5  .   F5  A5  .   F5  .
      G7  G5  F5  D5  B4  D5  -   .   .`,
    slide: `
      C   C6  B5  A5  G5  E5  .   G5  .
      Am  A5  G5  F5  E5  C5  .   E5  .
      Dm  D5  E5  F5  G5  A5  .   F5  .
      G7  G5  .   G5  A5  B5  -   .   .`,
    hop: `
      F   F5  .   C5  A4  C5  .   F5  .
      C   E5  .   C5  G4  C5  .   E5  .
      D7  F#5 .   D5  A4  D5  .   F#5 .
      G7  G5  .   D5  .   F5  -   .   .`,
  },
};

// A strut. It is the quietest and full of rests, since somebody is performing.
const dare = {
  bpm: 126,
  swing: 0.3, // of an eighth, by which every second one is late
  level: 0.8,
  bass: "1 - . . 2 - . 2",
  harmony: ". . 345 . . . 345 .",
  form: [
    ["strut", "marimba"],
    ["wiggle", "marimba"],
    ["tiptoe", "whistle"],
    ["bow", "marimba"],
    ["strut", "whistle"],
    ["tiptoe", "box"],
    ["wiggle", "whistle"],
    ["bow", "box"],
  ],
  phrases: {
    strut: `
      C   C5  .   E5  G5  .   E5  G5  .
      C   A5  G5  .   E5  -   -   .   .
      F   F5  .   A5  F5  .   C5  D5  .
      C   E5  -   C5  .   .   .   .   .
      Dm  D5  .   F5  A5  .   F5  D5  .
      G7  B4  D5  .   G5  -   -   F5  .
      C   E5  .   G5  .   D#5 E5  C5  .
      G7  D5  -   -   .   G4  .   .   .`,
    wiggle: `
      F   A4  C5  .   F5  .   F5  E5  F5
      F   A5  -   F5  .   .   .   .   .
      C   G4  C5  .   E5  .   E5  D#5 E5
      C   G5  -   E5  .   .   .   .   .
      D7  F#5 .   D5  .   A4  .   C5  D5
      D7  F#5 -   A5  .   .   .   .   .
      G   G5  .   G5  F#5 G5  .   D5  .
      G7  F5  .   D5  .   B4  .   .   .`,
    tiptoe: `
      Am  A4  .   .   C5  E5  .   .   .
      E7  G#4 .   .   B4  E5  .   .   .
      Am  A4  .   C5  .   E5  .   A5  .
      E7  G#5 -   E5  .   .   .   .   .
      F   A5  .   .   F5  C5  .   .   .
      C   G5  .   .   E5  C5  .   .   .
      D7  D5  .   F#5 .   A5  .   F#5 .
      G7  G5  .   F5  .   D5  .   B4  .`,
    bow: `
      C   C5  .   E5  G5  .   E5  G5  .
      C7  Bb5 G5  .   E5  -   -   .   .
      F   F5  .   A5  C6  .   A5  F5  .
      Fm  Ab5 -   F5  .   .   .   .   .
      C   E5  G5  .   E5  C5  .   .   .
      A7  C#5 E5  .   A5  -   -   G5  .
      G7  F5  .   D5  .   B4  A4  B4  .
      C   C5  -   -   .   .   .   .   .`,
  },
};

// A march for everybody, whoever has won.
const ending = {
  bpm: 112,
  level: 0.9,
  bass: "1 - - . 2 - - .",
  harmony: "3 4 5 4 3 4 5 4",
  form: [
    ["parade", "horn"],
    ["home", "horn"],
    ["lanterns", "whistle"],
    ["parade", "box"],
    ["lanterns", "horn"],
    ["home", "box"],
  ],
  phrases: {
    parade: `
      C   G4  -   C5  D5  E5  -   G5  -
      F   A5  -   -   G5  F5  -   A5  -
      C   G5  -   E5  -   C5  -   E5  -
      G   D5  -   -   -   -   -   .   .
      Am  C5  -   C5  D5  E5  -   A5  -
      Em  G5  -   -   E5  B4  -   E5  -
      Dm  F5  -   E5  -   D5  -   A4  -
      G   B4  -   D5  -   G5  -   .   .`,
    home: `
      C   G4  -   C5  D5  E5  -   G5  -
      F   A5  -   -   G5  F5  -   C6  -
      C   G5  -   E5  -   C5  -   G5  -
      A7  E5  -   -   -   C#5 -   .   .
      Dm  D5  -   F5  G5  A5  -   F5  -
      C   E5  -   G5  -   C6  -   G5  -
      G7  F5  -   D5  -   B4  -   D5  -
      C   C5  -   -   -   -   -   .   .`,
    lanterns: `
      F   C5  -   F5  -   A5  -   -   -
      G   B5  -   A5  -   G5  -   -   -
      Em  B4  -   E5  -   G5  -   -   -
      Am  A5  -   G5  -   E5  -   -   -
      Dm  F5  -   F5  E5  D5  -   A4  -
      D7  D5  -   F#5 G5  A5  -   -   -
      G   G5  -   D5  -   B4  -   D5  -
      G7  G5  -   F5  -   D5  -   .   .`,
  },
};

export const PIECES = { lobby, spin, dare, ending };
