// A page that is opened from a disk may not start a worker from a file, but it may load that file
// as a script. So the search runs in a hidden frame, which passes messages as a worker does.
if (location.protocol === "file:") {
  window.Worker = class {
    constructor(url) {
      this.frame = Object.assign(document.createElement("iframe"), { hidden: true });
      this.inner = document.body.appendChild(this.frame).contentWindow;
      this.inner.postMessage = (data) => this.onmessage?.({ data: structuredClone(data) });
      this.ready = new Promise((onload) => {
        const script = this.inner.document.createElement("script");
        this.inner.document.head.append(Object.assign(script, { src: url, onload }));
      });
    }

    postMessage(message) {
      const data = structuredClone(message);
      this.ready.then(() => this.inner.dispatchEvent(new MessageEvent("message", { data })));
    }

    terminate() {
      this.frame.remove();
    }
  };
}
