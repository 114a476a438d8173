/* The page's flame graphs: the SVG file's own script, with the page's controls and data. */
/* global Dom, FLAME, FlameFolding, FlameGraph */
/* exported startDifference, startFlameGraph */
'use strict';

const FOLDED_HEIGHT = 500;  // as in report.css

/** A graph that fills its section's width, and whose deeper rows are folded away at first. */
class FoldedFlameGraph extends FlameGraph {
    /**
     * @param {HTMLElement} section
     * @param {(zoom: string) => void} onZoom
     */
    constructor(section, onZoom) {
        const holder = /** @type {HTMLElement} */ (section.querySelector('.flames'));
        super(holder.children[0], {onChange: ({zoom}) => onZoom(zoom.join('.'))});
        this.holder = holder;
        this.isFolded = true;
        this.paintedHeight = FOLDED_HEIGHT;
        this.more = Dom.button('', () => this.fold(!this.isFolded), 'more');
        this.width = holder.clientWidth;
        holder.after(this.more);
        // Keys can lead to any row.
        holder.addEventListener(
            'keydown', ({key}) => /^(Arrow|n$|N$)/.test(key) && this.fold(false), true);
        const fit = () => {
            if (matchMedia('print').matches) return;
            if (Math.abs(this.width - holder.clientWidth) > 1) this.resize(holder.clientWidth);
            this.fold(this.isFolded);
        };
        addEventListener('resize', fit);
        addEventListener('afterprint', fit);
        // A graph that is laid out for the paper keeps its labels' size.
        addEventListener('beforeprint', () => {
            this.paintedHeight = Infinity;
            this.resize(FLAME.paper);
        });
    }

    /**
     * Paints the rows that were left out, if they are now needed.
     * @param {number} height
     */
    paintDownTo(height) {
        if (height <= this.paintedHeight) return;
        this.paintedHeight = height;
        this.painter?.paint(this.boxes, height);
    }

    /** @param {boolean} isFolded */
    fold(isFolded) {
        const {holder, more} = this;
        this.isFolded = isFolded;
        this.paintDownTo(isFolded ? FOLDED_HEIGHT : Infinity);
        more.textContent = isFolded ? 'Show the deeper frames' : 'Hide the deeper frames';
        more.hidden = Number(this.svg.getAttribute('height')) <= FOLDED_HEIGHT;
        holder.classList.toggle('unfolded', !isFolded);
        holder.classList.toggle('cut', isFolded && !more.hidden);
    }

    visible() {
        const seen = super.visible();
        return {...seen, bottom: Math.min(seen.bottom, this.holder.clientHeight)};
    }

    /**
     * Draws only if something changed.
     * @param {{zoom: string, search: string, fold: string}} choices
     * @param {?FlameData} data null to keep the present data
     */
    update({zoom, search, fold}, data) {
        const state = {zoom: zoom ? zoom.split('.').map(Number) : [], search, fold: fold === '1'};
        if (data) {
            if (this.isFolded) this.paintedHeight = FOLDED_HEIGHT;
            this.state = state;
            this.show(data);
        } else if (JSON.stringify(state) !== JSON.stringify(this.state)) {
            this.setState(state);
        }
        this.fold(this.isFolded);
    }
}

/**
 * @param {ReportState} state
 * @param {HTMLElement} section
 */
function startFlameGraph(state, section) {
    const about = /** @type {HTMLElement} */ (section.querySelector('.about'));
    const graph = new FoldedFlameGraph(section, (zoom) => state.choose({zoom}));
    const search = Dom.search(
        'Highlight by text or regular expression', (search) => state.choose({search}, true));
    const box = Dom.make('input', {type: 'checkbox'});
    box.onchange = () => state.choose({
        reverse: box.checked === state.data.reverse ? '' : String(Number(box.checked)),
        zoom: '',
    });
    const label = Dom.make('label', {}, box, 'Reverse: start from the leaves');
    const foldBox = Dom.make('input', {type: 'checkbox', id: 'fold-libraries'});
    foldBox.disabled = state.data.isFolded;
    foldBox.onchange = () => state.choose({fold: foldBox.checked ? '1' : '', zoom: ''});
    const foldLabel = Dom.make('label', {}, foldBox, 'Fold JDK and libraries into their callers');
    about.after(Dom.make('div', {className: 'controls'}, search, label, foldLabel));
    state.listeners.push(() => {
        const {metric, sums: {self, totals}, choices} = state;
        const {table: {names, unit, decimals}, categories, parents, symbols, kinds} = metric;
        const {mergedSymbol} = metric;
        const reverse = choices.reverse ? choices.reverse === '1' : state.data.reverse;
        const isShown = graph.data?.self === self && graph.data.reverse === reverse;
        const tree = {names, categories, parents, symbols, kinds, mergedSymbol};
        const data = {...tree, self, totals, unit, decimals, reverse};
        if (graph.data?.parents !== parents)
            foldLabel.hidden = !state.data.isFolded && !FlameFolding.isPossible(data);
        foldBox.checked = choices.fold === '1' || state.data.isFolded;
        box.checked = reverse;
        search.value = choices.search;
        about.textContent = state.scopeWords;
        graph.update(choices, isShown ? null : data);
    });
}

/**
 * @param {ReportState} state
 * @param {HTMLElement} section
 */
function startDifference(state, section) {
    /** @type {FlameTable} */
    const table = JSON.parse(document.getElementById('difference-data')?.textContent ?? '');
    const data = {...table, parents: table.up.map((distance, node) => node - distance)};
    const graph = new FoldedFlameGraph(section, (diff) => state.choose({diff}));
    state.listeners.push(() => {
        const {diff, fold} = state.choices;
        graph.update({zoom: diff, search: '', fold}, graph.tree ? null : data);
    });
}
