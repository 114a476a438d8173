/* The page's flame graph: the SVG file's own script, with the page's controls and data. */
/* global Dom, FlameGraph */
/* exported startFlameGraph */
'use strict';

/** A graph whose lower rows may be folded away. */
class FoldedFlameGraph extends FlameGraph {
    visible() {
        const seen = super.visible();
        const holder = this.svg.parentElement;
        return {...seen, bottom: Math.min(seen.bottom, holder?.clientHeight ?? Infinity)};
    }
}

/**
 * @param {ReportState} state
 * @param {HTMLElement} section
 */
function startFlameGraph(state, section) {
    const holder = /** @type {HTMLElement} */ (section.querySelector('.flames'));
    const about = /** @type {HTMLElement} */ (section.querySelector('.about'));
    const graph = new FoldedFlameGraph(/** @type {Element} */ (holder.firstElementChild), {
        onChange: ({zoom}) => state.choose({zoom: zoom.join('.')}),
    });
    const search =
        Dom.search('Highlight by regular expression', (search) => state.choose({search}));
    const reverse = Dom.make('input', {type: 'checkbox'});
    reverse.onchange = () => state.choose({
        reverse: reverse.checked === state.data.reverse ? '' : String(Number(reverse.checked)),
        zoom: '',
    });
    const more = Dom.button('', () => fold(holder.matches('.unfolded')), 'more');
    const reverseLabel = Dom.make('label', {}, reverse, 'Reverse: start from the leaves');
    about.after(Dom.make('div', {className: 'controls'}, search, reverseLabel));
    holder.after(more);

    /** @param {boolean} isFolded */
    function fold(isFolded) {
        holder.classList.toggle('unfolded', !isFolded);
        more.textContent = isFolded ? 'Show the deeper frames' : 'Hide the deeper frames';
        more.hidden = isFolded && Number(graph.svg.getAttribute('height')) <= holder.clientHeight;
        holder.classList.toggle('cut', isFolded && !more.hidden);
    }

    /** @type {?MetricSums} */
    let shown = null;
    function draw() {
        const {metric, sums, choices} = state;
        const wanted = {
            zoom: choices.zoom ? choices.zoom.split('.').map(Number) : [],
            search: choices.search
        };
        reverse.checked = choices.reverse ? choices.reverse === '1' : state.data.reverse;
        search.value = choices.search;
        about.textContent = state.scopeWords;
        if (sums !== shown || reverse.checked !== graph.tree?.data.reverse) {
            const {table: {names, unit, decimals}, categories, parents, symbols, kinds} = metric;
            shown = sums;
            graph.state = wanted;
            graph.show({
                names,
                categories,
                parents,
                symbols,
                kinds,
                self: sums.self,
                unit,
                decimals,
                reverse: reverse.checked
            });
        } else if (
            String(wanted.zoom) !== String(graph.state.zoom) ||
            wanted.search !== graph.state.search) {
            graph.setState(wanted);
        }
        fold(!holder.matches('.unfolded'));
    }

    // The arrow keys can lead to any row.
    graph.svg.addEventListener(
        'keydown', ({key}) => /^(Arrow|n$|N$)/.test(key) && fold(false), true);
    graph.width = holder.clientWidth;
    addEventListener('resize', () => {
        if (Math.abs(graph.width - holder.clientWidth) > 1) graph.resize(holder.clientWidth);
    });
    state.listeners.push(draw);
}
