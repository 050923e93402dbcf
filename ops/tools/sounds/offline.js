// Gives a page's own scripts an audio context that renders to memory, and timers that run on its clock.
window.renderOffline = async ({ steps, seconds, rate }) => {
  const QUANTUM = 128; // samples, between which rendering can be suspended
  const tape = new OfflineAudioContext(1, seconds * rate, rate);
  Object.defineProperty(tape, "state", { value: "running" });
  window.AudioContext = new Proxy(AudioContext, { construct: () => tape });

  const due = new Map();
  window.setTimeout = (call, ms) => {
    const timer = { call };
    const quantum = Math.round(((tape.currentTime + Math.max(ms, 0) / 1000) * rate) / QUANTUM) + 1;
    if (quantum * QUANTUM >= tape.length) return timer;
    if (!due.has(quantum)) {
      due.set(quantum, []);
      tape.suspend(((quantum - 0.5) * QUANTUM) / rate).then(async () => {
        for (const each of due.get(quantum)) await each.call?.();
        tape.resume();
      });
    }
    due.get(quantum).push(timer);
    return timer;
  };
  window.clearTimeout = (timer) => delete timer?.call;

  const files = ["mixer", "music", "preferences", "sounds"];
  const calls = Object.assign({}, ...(await Promise.all(files.map((file) => import(`/js/${file}.js`)))), {
    speaking: (detail) => document.dispatchEvent(new CustomEvent("speaking", { detail })),
    async clip(wav) {
      const bytes = Uint8Array.from(atob(wav), (letter) => letter.charCodeAt());
      const source = new AudioBufferSourceNode(tape, { buffer: await tape.decodeAudioData(bytes.buffer) });
      source.connect(calls.channels.voice);
      source.start();
    },
  });
  return new Promise((resolve, reject) => {
    addEventListener("unhandledrejection", ({ reason }) => reject(reason));
    for (const [at, name, ...values] of steps) setTimeout(() => calls[name](...values), at * 1000);
    const reader = new FileReader();
    reader.onload = () => resolve(reader.result.split(",")[1]);
    tape.startRendering().then((buffer) => reader.readAsDataURL(new Blob([buffer.getChannelData(0)])));
  });
};
