/* Where a flame graph's boxes go, as in render/flame/layout.c, but for any zoom. */
/* global FLAME, FLAME_CATEGORY, FlameFrame */
/* exported FlameLayout */
'use strict';

/**
 * @typedef {object} FlameBox
 * @property {FlameFrame} frame what it stands for, which may be the sum of several
 * @property {FlameFrame[]} narrow those frames, if they are too narrow for boxes of their own
 * @property {number} x
 * @property {number} width
 */

/**
 * One pixel's width of the stacks beyond a narrow frame.
 * @typedef {{frame: FlameFrame, x: number, symbols: number[]}} FlameSpire
 */

class FlameLayout {
    /**
     * @param {FlameTree} tree
     * @param {FlameFrame} zoomed the frame that fills the width
     * @param {number} width in pixels
     * @param {FlameLook} look
     */
    constructor(tree, zoomed, width, look) {
        this.tree = tree;
        this.look = look;
        this.zoomed = zoomed;
        this.scale = zoomed.size > 0 ? width / zoomed.size : 0;
        /** @type {FlameBox[][]} by depth, from left to right */
        this.levels = tree.lineage(zoomed).map((frame) => [{frame, narrow: [], x: 0, width}]);
        /** @type {FlameSpire[]} */
        this.spires = [];
        for (let level = this.levels[zoomed.depth];;) {
            /** @type {FlameBox[]} */
            const next = [];
            for (const box of level.filter(({narrow}) => narrow.length === 0))
                this.placeChildren(box, next);
            if (next.length === 0) break;
            this.levels.push(level = next);
        }
        this.depths = this.levels.length;
        this.clipSpires();
        /** @type {{start: number, size: number}[]} depths that share one row, and have no boxes */
        this.gaps = [];
        this.cutGaps();
        this.rows = this.row(this.depths - 1) + 1;
        /** The rows after these are lower. */
        this.fullRows = this.rows;
        this.lowHeight = FLAME.row;
        this.lowerRows();
        this.height = this.heightOf(this.rows);
    }

    /**
     * @param {FlameBox} parent
     * @param {FlameBox[]} level
     */
    placeChildren(parent, level) {
        // With --minwidth, every frame that is not left out has a box, as far as one could be seen.
        const narrow = this.look.omits ? 0.05 : this.look.narrow;
        const children = this.tree.children(parent.frame);
        const isNarrow = (/** @type {FlameFrame} */ frame) => frame.size * this.scale < narrow;
        const shown = this.look.omits ? children.filter((frame) => !this.omits(frame)) : children;
        let x = parent.x;
        for (const frame of this.tree.data.before ? FlameLayout.byFate(shown, isNarrow) : shown) {
            const box = {frame, narrow: [], x, width: frame.size * this.scale};
            x += box.width;
            if (isNarrow(frame))
                this.addNarrow(box, level);
            else
                level.push(box);
        }
    }

    /** @param {FlameFrame} frame */
    omits({symbol, size}) {
        return this.tree.data.categories[symbol] === FLAME_CATEGORY.merged ||
            size < this.tree.root.size * this.look.least * (1 - 1e-9);
    }

    /**
     * Sorts each run of narrow siblings, so that new and removed ones do not share a box.
     * @param {FlameFrame[]} siblings
     * @param {(frame: FlameFrame) => boolean} isNarrow
     */
    static byFate(siblings, isNarrow) {
        /** @type {FlameFrame[][]} */
        const runs = [];
        siblings.forEach((frame, i) => {
            if (i === 0 || !isNarrow(frame) || !isNarrow(siblings[i - 1])) runs.push([]);
            runs[runs.length - 1].push(frame);
        });
        return runs.flatMap((run) => run.sort((a, b) => a.fate - b.fate));
    }

    /**
     * @param {FlameBox} box
     * @param {FlameBox[]} level
     */
    addNarrow(box, level) {
        const {frame} = box;
        for (let x = Math.ceil(box.x - 0.5); x + 0.5 < box.x + box.width; x++) {
            const symbols = this.tree.stackAt(frame, (x + 0.5 - box.x) / this.scale);
            if (symbols.length > 0) this.spires.push({frame, x, symbols});
        }
        box.narrow.push(frame);
        level.push(box);
    }

    /**
     * A level as it is drawn: narrow siblings that touch share a box, if they share their fate.
     * @param {FlameBox[]} level
     */
    joined(level) {
        /** @type {FlameBox[]} */
        const boxes = [];
        for (const box of level) {
            const {frame, narrow} = box;
            let run = boxes[boxes.length - 1];
            if (!narrow.length || !run?.narrow.length || run.frame.parent !== frame.parent ||
                (this.tree.data.before && run.frame.fate !== frame.fate)) {
                boxes.push(box);
                continue;
            }
            if (run.narrow.length === 1) {
                run = {...run, frame: new FlameFrame(frame.parent, -1), narrow: [run.frame]};
                run.frame.add(run.narrow[0]);
                boxes[boxes.length - 1] = run;
            }
            run.frame.add(frame);
            run.frame.count = run.narrow.push(frame);
            run.width += box.width;
        }
        return boxes;
    }

    clipSpires() {
        const HEADROOM = 4;
        for (const {frame, symbols} of this.spires) {
            symbols.splice(this.levels.length + HEADROOM - frame.depth - 1);
            this.depths = Math.max(this.depths, frame.depth + 1 + symbols.length);
        }
    }

    /** Keeps both ends of a very deep graph, and the rows that follow the zoomed frame. */
    cutGaps() {
        const {maxRows} = this.look;
        const quarter = Math.floor(maxRows / 4);
        let excess = this.depths - maxRows;
        const callers = Math.min(excess, this.zoomed.depth - quarter);
        if (callers > 0) {
            this.gaps.push({start: quarter >> 1, size: callers + 1});
            excess -= callers;
        }
        if (excess > 0)
            this.gaps.push({start: maxRows - quarter + Math.max(callers, 0), size: excess + 1});
        for (const {start, size} of this.gaps) this.levels.fill([], start, start + size);
    }

    /** Lowers the last rows, if many have next to no labels. */
    lowerRows() {
        const [MANY, SCREEN_ROWS, HEIGHT] = [16, 32, 128];
        /** @param {number} depth */
        const isWorthLabels = (depth) => {
            let labelled = 0;
            for (const {narrow, width} of this.levels[depth])
                if (narrow.length === 0 && width >= FLAME.leastLabelled) labelled += width;
            const isNear = depth < this.zoomed.depth + SCREEN_ROWS;
            return labelled > (isNear ? 0 : this.levels[0][0].width / 20);
        };
        let last = this.levels.length - 1;
        while (last > 0 && !isWorthLabels(last)) last--;
        const fullRows = this.row(Math.max(last, ...this.gaps.map(({start}) => start))) + 1;
        const rows = this.rows - fullRows;
        if (rows <= MANY) return;
        const step = rows <= HEIGHT ? 1 : 1 / 32;
        this.fullRows = fullRows;
        this.lowHeight = step * Math.max(1, Math.floor(HEIGHT / step / rows));
    }

    /**
     * The height of the first rows.
     * @param {number} rows
     */
    heightOf(rows) {
        const full = Math.min(rows, this.fullRows);
        return full * FLAME.row + (rows - full) * this.lowHeight;
    }

    /**
     * The row of a depth, counted from the root's.
     * @param {number} depth
     */
    row(depth) {
        let row = depth;
        for (const {start, size} of this.gaps)
            row -= Math.max(0, Math.min(depth - start, size - 1));
        return row;
    }

    /**
     * @param {number} distance in pixels, from the edge at which the root is
     * @param {number} x
     */
    boxAt(distance, x) {
        const full = Math.min(distance, this.fullRows * FLAME.row);
        let depth = Math.floor(full / FLAME.row + (distance - full) / this.lowHeight);
        for (const {start, size} of this.gaps) depth += depth > start ? size - 1 : 0;
        return this.levels[depth]?.find((box) => x >= box.x && x < box.x + box.width) ?? null;
    }
}
