// The page's one audio context, and the instruments. Times are seconds from the start of a sound.

export const context = window.AudioContext ? new AudioContext() : null;
let hiss = null;

// The same on every page, so that no sound is louder by chance. This is the Park-Miller generator.
function fillWithNoise(samples) {
  const modulus = 2 ** 31 - 1;
  let state = 1;
  for (const i of samples.keys()) {
    state = (state * 48271) % modulus;
    samples[i] = (2 * state) / modulus - 1;
  }
}

function glide(parameter, values, start, length) {
  const [first, ...rest] = [values].flat();
  parameter.setValueAtTime(first, start);
  for (const [i, value] of rest.entries()) {
    parameter.exponentialRampToValueAtTime(value, start + (length * (i + 1)) / rest.length);
  }
}

// A pitch or band may be a list to glide through. `swell` is the part of a note spent growing louder.
export function instruments(out) {
  const now = context.currentTime + 0.01;

  function shape(source, at, length, level, { band, q = 2, swell = 0 }) {
    const start = now + at;
    const rise = swell * length + 0.004;
    const envelope = new GainNode(context, { gain: 0 });
    envelope.gain
      .setValueAtTime(0, start)
      .linearRampToValueAtTime(level * 0.75, start + rise / 5)
      .linearRampToValueAtTime(level, start + rise)
      .setTargetAtTime(0, start + rise, (length - rise) / 5);
    const filter = new BiquadFilterNode(context, { type: band ? "bandpass" : "lowpass", Q: band ? q : 0 });
    glide(filter.frequency, band ?? 4000, start, length);
    source.connect(filter).connect(envelope).connect(out);
    source.start(start);
    source.stop(start + length);
  }

  function tone(at, length, pitch, level, how = {}) {
    const source = new OscillatorNode(context, { type: how.type ?? "sine" });
    glide(source.frequency, pitch, now + at, length);
    if (how.wobble) {
      const wobble = new OscillatorNode(context, { frequency: how.wobble[0] });
      wobble.connect(new GainNode(context, { gain: how.wobble[1] })).connect(source.detune);
      wobble.start(now + at);
      wobble.stop(now + at + length);
    }
    shape(source, at, length, level, how);
  }

  function noise(at, length, band, level, how) {
    if (!hiss) {
      hiss = context.createBuffer(1, context.sampleRate, context.sampleRate);
      fillWithNoise(hiss.getChannelData(0));
    }
    shape(new AudioBufferSourceNode(context, { buffer: hiss }), at, length, level, { band, ...how });
  }

  function bell(at, length, pitch, level) {
    for (const n of [1, 2, 4]) tone(at, length / n, pitch * n, level / n ** 1.5);
  }

  // A reed through a moving resonance, which is what a throat is.
  function call(at, length, pitch, band, level, how) {
    tone(at, length, pitch, level, { type: "sawtooth", band, swell: 0.3, ...how });
  }

  return { tone, noise, bell, call };
}
