/* An interactive flame graph: tooltips, zoom, search and keys, on an element that stackmill wrote.
 */
/* global FLAME, flameElement, FlameFolding, FlameLayout, FlamePainter, flameSearch */
/* global FlameTooltip, FlameTree */
/* exported FlameGraph */
'use strict';

/**
 * @typedef {object} FlameState
 * @property {number[]} zoom the symbols that lead from the root to the frame that fills the width
 * @property {string} search see search.js
 * @property {boolean} fold libraries into their application caller
 */

/**
 * @typedef {object} FlameOptions
 * @property {(state: FlameState) => void} [onChange] called when the user changes the state
 * @property {boolean} [isDrawn] the element already shows the data that will be given first
 * @property {number} [indent] pixels to leave free before the status line
 */

class FlameGraph {
    /**
     * @param {Element} svg
     * @param {FlameOptions} [options]
     */
    constructor(svg, options = {}) {
        const part = (/** @type {string} */ name) => svg.querySelector(`.flame-${name}`) ?? svg;
        this.svg = /** @type {SVGSVGElement} */ (svg);
        this.options = options;
        /** @type {FlameLook} */
        this.look = JSON.parse(svg.getAttribute('data-look') ?? '');
        this.width = Number(svg.getAttribute('width'));
        this.ground = part('ground');
        this.legend = part('legend');
        this.legendTop = Number(this.legend.getAttribute('data-top'));
        this.boxes = part('boxes');
        this.top = Number(this.boxes.getAttribute('data-top'));
        /** Rows that start further down are not painted. */
        this.paintedHeight = Infinity;
        /** @type {FlameState} */
        this.state = {zoom: [], search: '', fold: false};
        /** @type {?number} the part of the weight, from 0 to 1, that the search matches */
        this.matched = null;
        /** @type {?FlameData} as it was given */
        this.data = null;
        /** @type {?FlameFolding} */
        this.folding = null;
        /** @type {?FlameTree} */
        this.tree = null;
        /** @type {?FlamePainter} */
        this.painter = null;
        /** @type {?FlameBox} under the pointer, or chosen by keys */
        this.selected = null;
        /** What stands above the boxes, and may be moved to stay in sight. */
        this.head = flameElement(svg, 'g');
        /** How much of the window's top the head then covers. */
        this.covered = 0;
        this.bar = flameElement(this.head, 'g', {class: 'flame-bar', ...FLAME.sans});
        this.status = flameElement(this.bar, 'g', {role: 'status'});
        this.tooltip = new FlameTooltip(svg);
        this.listen();
    }

    listen() {
        const {svg} = this;
        svg.setAttribute('tabindex', '0');
        svg.setAttribute('role', 'application');
        svg.setAttribute(
            'aria-label',
            'Flame graph. Arrow keys choose a frame, Enter zooms in, and Escape zooms out.');
        this.boxes.setAttribute('cursor', 'pointer');
        svg.addEventListener('mousemove', (event) => this.hover(event));
        svg.addEventListener('mouseleave', () => this.select(null));
        svg.addEventListener('blur', () => this.select(null));
        svg.addEventListener('click', (event) => this.zoomTo(this.boxOf(event)?.frame));
        svg.addEventListener('keydown', (event) => {
            const isPlain = !event.ctrlKey && !event.metaKey && !event.altKey;
            if (event.target === svg && isPlain && this.press(event.key)) event.preventDefault();
        });
    }

    /** @param {FlameData} data */
    show(data) {
        const {zoom, search, fold} = this.state;
        const isDrawn = this.options.isDrawn && !this.tree && !fold &&
            this.width === Number(this.svg.getAttribute('width'));
        if (fold && this.folding?.data.parents !== data.parents)
            this.folding = new FlameFolding(data);
        const shown = fold && this.folding && !data.isReversed ? this.folding.apply(data) : data;
        this.data = data;
        this.tree = new FlameTree(shown, this.tree?.shape);
        if (!isDrawn) this.drawLegend();
        this.draw(isDrawn && zoom.length === 0 && !search);
    }

    /** @param {Partial<FlameState>} state */
    setState(state) {
        const wasFolded = this.state.fold;
        this.state = {...this.state, ...state};
        if (this.data && this.state.fold !== wasFolded)
            this.show(this.data);
        else
            this.draw();
    }

    /** @param {number} width in pixels */
    resize(width) {
        this.width = Math.max(Math.floor(width), 100);
        this.drawLegend();
        this.draw();
    }

    /**
     * Sets the state as the user's own doing.
     * @param {Partial<FlameState>} state
     */
    change(state) {
        this.setState(state);
        this.options.onChange?.(this.state);
    }

    drawLegend() {
        if (this.tree) {
            this.top = FLAME.controls +
                FlamePainter.legend(this.legend, this.look, this.tree, this.width, this.legendTop);
        }
    }

    /** @param {boolean} [keepsBoxes] */
    draw(keepsBoxes = false) {
        const {tree, width} = this;
        if (!tree) return;
        const zoomed = tree.find(this.state.zoom);
        const layout = new FlameLayout(tree, zoomed, width - 2 * FLAME.margin, this.look);
        const search = this.state.search ? flameSearch(tree, this.state.search) : null;
        this.matched = search?.share ?? null;
        this.select(null);
        this.painter = new FlamePainter(layout, this.top, search?.matches ?? null);
        if (!keepsBoxes) this.painter.paint(this.boxes, this.paintedHeight);
        const height = Math.ceil(this.top + layout.height) + FLAME.margin;
        for (const element of [this.svg, this.ground]) {
            element.setAttribute('width', String(width));
            element.setAttribute('height', String(height));
        }
        this.svg.setAttribute('viewBox', `0 0 ${width} ${height}`);
        this.drawStatus(zoomed, search?.text ?? '');
    }

    /**
     * @param {FlameFrame} zoomed
     * @param {string} found what the search matched
     */
    drawStatus(zoomed, found) {
        const {ink, faint, ground} = this.look;
        const card =
            {class: 'flame-card', y: 0.5, height: 22, rx: 4, fill: ground, stroke: '#b9c0ca'};
        const indent = this.options.indent ?? 0;
        let x = indent;
        /** @type {(text: string, className: string) => Element} */
        const addChip = (text, className) => {
            const chip = flameElement(this.status, 'g', {class: className});
            const rect = flameElement(chip, 'rect', {...card, x: x + 0.5});
            const label =
                flameElement(chip, 'text', {class: 'flame-ink', x: x + 8, y: 16, fill: ink}, text);
            const length = /** @type {SVGTextElement} */ (label).getComputedTextLength();
            const width = Math.ceil(length || text.length * 7) + 16;
            rect.setAttribute('width', String(width));
            x += width + 6;
            return chip;
        };
        this.status.textContent = '';
        if (zoomed.parent) {
            const button = addChip('Reset zoom', 'flame-reset');
            button.setAttribute('cursor', 'pointer');
            button.setAttribute('role', 'button');
            button.addEventListener('click', (event) => {
                event.stopPropagation();
                this.zoomTo(this.tree?.root);
            });
        }
        if (found) addChip(found, 'flame-matched');
        if (x === indent && this.width - x > 480) {
            const hint = 'Click a box to zoom, or use the arrow keys, Enter and Escape.';
            flameElement(
                this.status, 'text', {class: 'flame-faint flame-hint', x, y: 16, fill: faint},
                hint);
        }
        this.bar.setAttribute(
            'transform', `translate(${FLAME.margin} ${this.top - FLAME.controls + 3})`);
    }

    /** The window's edges in the graph's own units, and how many pixels one of those is. */
    visible() {
        const frame = this.svg.getBoundingClientRect();
        const scale = frame.width / this.width || 1;
        const [left, top] = [-frame.left / scale, -frame.top / scale];
        return {
            scale,
            left,
            top,
            right: left + innerWidth / scale,
            bottom: top + innerHeight / scale
        };
    }

    /** @param {MouseEvent} event */
    boxOf(event) {
        const target = /** @type {Element} */ (event.target);
        if (!this.painter || this.head.contains(target)) return null;
        const {layout} = this.painter;
        const {scale, left, top} = this.visible();
        let [x, y] = [left + event.clientX / scale, top + event.clientY / scale];
        // A click that a program or a screen reader made has no place of its own.
        if (event.detail === 0 && event.type === 'click' && this.boxes.contains(target)) {
            const rect = target.closest('g')?.querySelector('rect')?.getBBox();
            [x, y] = rect ? [rect.x + rect.width / 2, rect.y + rect.height / 2] : [x, y];
        }
        const distance = this.look.inverted ? y - this.top : this.top + layout.height - y;
        return layout.boxAt(distance, x - FLAME.margin);
    }

    /** @param {MouseEvent} event */
    hover(event) {
        const target = /** @type {Element} */ (event.target);
        const {scale, left} = this.visible();
        if (this.boxes.contains(target)) this.tooltip.silence(target);
        this.select(this.boxOf(event), left + event.clientX / scale + 12);
    }

    /**
     * Zooms, and scrolls so that the frame stays where it was on the screen.
     * @param {FlameFrame|undefined} frame
     */
    zoomTo(frame) {
        if (!frame || !this.tree || !this.painter) return;
        const {top, bottom} = this.visible();
        const offset =
            Math.min(Math.max(this.painter.y(frame.depth), top), bottom - 2 * FLAME.row) - top;
        this.change({zoom: this.tree.lineage(frame).slice(1).map(({symbol}) => symbol)});
        const now = this.visible();
        scrollBy(0, (this.painter.y(frame.depth) - now.top - offset) * now.scale);
    }

    /**
     * Returns whether the key did anything.
     * @param {string} key
     */
    press(key) {
        if (!this.painter) return false;
        const {levels, zoomed} = this.painter.layout;
        const box = this.selected;
        if (key === 'Escape' && zoomed.parent) {
            this.zoomTo(levels[0][0].frame);
        } else if (key === 'Backspace' && zoomed.parent) {
            this.zoomTo(zoomed.parent);
        } else if ((key === 'Enter' || key === ' ') && box) {
            this.zoomTo(box.frame);
            const {layout} = this.painter;
            this.choose(layout.levels[layout.zoomed.depth][0]);
        } else if (key === 'n' || key === 'N') {
            this.choose(this.nextMatch(this.painter, key === 'n' ? 1 : -1));
        } else if (key.startsWith('Arrow')) {
            this.choose(box ? this.neighbour(box, key, levels) : levels[zoomed.depth][0]);
        } else {
            return false;
        }
        return true;
    }

    /**
     * @param {FlameBox} box
     * @param {string} key
     * @param {FlameBox[][]} levels
     */
    neighbour(box, key, levels) {
        const level = levels[box.frame.depth];
        if (key === 'ArrowLeft' || key === 'ArrowRight')
            return level[level.indexOf(box) + (key === 'ArrowLeft' ? -1 : 1)];
        const step = (key === 'ArrowDown') === this.look.inverted ? 1 : -1;
        let depth = box.frame.depth + step;
        while (levels[depth]?.length === 0) depth += step;
        const overlap = (/** @type {FlameBox} */ other) =>
            Math.min(box.x + box.width, other.x + other.width) - Math.max(box.x, other.x);
        return levels[depth]
            ?.filter((other) => overlap(other) > 1e-6)
            .sort((a, b) => overlap(b) - overlap(a))[0];
    }

    /**
     * Matches are visited from the widest to the narrowest, with the narrow frames that hide one.
     * @param {FlamePainter} painter
     * @param {number} step
     */
    nextMatch(painter, step) {
        const {matches, tree, layout} = painter;
        const boxes = layout.levels.flat().filter(
            (box) => painter.isMatch(box) ||
                (matches && box.narrow.length > 0 && tree.leadsTo(box.frame, matches)));
        boxes.sort((a, b) => b.width - a.width);
        const at = this.selected ? boxes.indexOf(this.selected) : -1;
        return boxes[at < 0 ? 0 : (at + step + boxes.length) % boxes.length];
    }

    /**
     * Selects a box, if there is one, and scrolls it into sight.
     * @param {FlameBox|undefined} box
     */
    choose(box) {
        if (!box || !this.painter) return;
        const ROOM = 4 * FLAME.row;
        const {scale, top, bottom} = this.visible();
        const y = this.painter.y(box.frame.depth);
        scrollBy(
            0,
            scale * (Math.min(0, y - ROOM - top - this.covered) || Math.max(0, y + ROOM - bottom)));
        this.select(box);
    }

    /**
     * Outlines a box and shows its tooltip.
     * @param {?FlameBox} box
     * @param {number} [x] where the tooltip should start
     */
    select(box, x) {
        if (!box || !this.painter) {
            this.tooltip.hide();
        } else {
            if (box !== this.selected) this.tooltip.show(this.painter, box, this.width);
            const {right, bottom} = this.visible();
            const height = Number(this.svg.getAttribute('height'));
            this.tooltip.place(
                x ?? FLAME.margin + box.x, this.painter.y(box.frame.depth),
                Math.min(this.width, right - 16), Math.min(height, bottom));
        }
        this.selected = box;
    }
}
