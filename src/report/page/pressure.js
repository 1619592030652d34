// The chart of register pressure, which is also a map of the code: it marks the part in view and the selection.

class PressureChart {
  static AXIS_WIDTH = 40;

  constructor(canvas) {
    this.canvas = canvas;
  }

  /** The index of the instruction under a pointer event. */
  indexAt(event, count) {
    const box = this.canvas.getBoundingClientRect();
    const share = (event.clientX - box.left - PressureChart.AXIS_WIDTH) / (box.width - PressureChart.AXIS_WIDTH);
    return Math.min(Math.max(Math.floor(share * count), 0), count - 1);
  }

  draw(insts, firstInView, endInView, selected) {
    const { clientWidth: width, clientHeight: height } = this.canvas;
    const left = PressureChart.AXIS_WIDTH;
    this.canvas.width = width * devicePixelRatio;
    this.canvas.height = height * devicePixelRatio;
    const pen = this.canvas.getContext("2d");
    pen.scale(devicePixelRatio, devicePixelRatio);
    const style = getComputedStyle(this.canvas);
    const colour = (name) => style.getPropertyValue(`--${name}`);
    const scale = Math.ceil(largest(insts, (inst) => Math.max(inst.vgprs, inst.sgprs, 1)) / 8) * 8;
    const x = (index) => left + ((width - left) * index) / insts.length;
    const y = (count) => height - 8 - ((height - 18) * count) / scale;

    pen.fillStyle = colour("related");
    pen.fillRect(x(firstInView), 0, Math.max(x(endInView) - x(firstInView), 3), height);
    Object.assign(pen, { font: `11px ${style.fontFamily}`, textAlign: "right", textBaseline: "middle" });
    for (const count of [0, scale / 2, scale]) {
      pen.fillStyle = colour("rule");
      pen.fillRect(left, Math.round(y(count)), width, 1);
      pen.fillStyle = colour("faint");
      pen.fillText(count, left - 6, y(count));
    }
    // Where a pixel stands for several instructions, it shows their peak.
    const stride = Math.ceil(insts.length / Math.max(width - left, 1));
    for (const [key, name] of [["vgprs", "vector"], ["sgprs", "scalar"]]) {
      pen.beginPath();
      pen.moveTo(left, y(0));
      for (let index = 0; index < insts.length; index += stride) {
        const level = y(largest(insts.slice(index, index + stride), (inst) => inst[key]));
        pen.lineTo(x(index), level);
        pen.lineTo(x(index + stride), level);
      }
      pen.lineTo(width + 2, y(0));
      Object.assign(pen, { strokeStyle: colour(name), fillStyle: colour(name), lineWidth: 1.3, globalAlpha: 0.12 });
      pen.fill();
      pen.globalAlpha = 1;
      pen.stroke();
    }
    pen.fillStyle = colour("warning");
    pen.fillRect(x(selected + 0.5) - 1, 0, 2, height);
  }
}
