/* The tables of methods and threads, and one method's callers, callees and hot lines. */
/* global Dom, ReportBounds, Show */
/* exported ReportMethods, startThreads */
'use strict';

class ReportMethods {
    /**
     * @param {ReportState} state
     * @param {HTMLElement} section
     */
    constructor(state, section) {
        this.state = state;
        this.rows = state.data.top || 15;
        this.about = Dom.make('p', {className: 'about'});
        this.filter = Dom.search('Find a method', (filter) => state.choose({filter}, true));
        this.list = Dom.make('div', {className: 'list'});
        this.detail = Dom.make('aside', {className: 'detail'});
        this.detail.setAttribute('aria-label', 'The chosen method');
        for (const part of section.querySelectorAll('.part[id^=profile]')) part.remove();
        section.firstElementChild?.after(
            this.about, Dom.make('div', {className: 'controls'}, this.filter),
            Dom.make('div', {className: 'explorer'}, this.list, this.detail));
        /** @type {unknown[]} what the tables were drawn from */
        this.drawn = [];
        state.listeners.push(() => this.draw());
    }

    get bounds() {
        return new ReportBounds(this.state.metric, this.state.sums);
    }

    /** The symbols that have weight, or may have, and match the filter. */
    matching() {
        const {metric: {table: {names}}, sums: {methodSelf, methodTotals}, choices} = this.state;
        const words = choices.filter.toLowerCase().split(/\s+/).filter(Boolean);
        /** @type {(name: string) => boolean} */
        const matches = (name) => words.every((word) => name.toLowerCase().includes(word));
        const {bounds} = this;
        const symbols = [];
        for (let i = 0; i < names.length; i++) {
            const isThere = methodTotals[i] !== 0 || methodSelf[i] !== 0 || bounds.ofTotal(i);
            if (isThere && matches(names[i])) symbols.push(i);
        }
        return symbols;
    }

    /**
     * The first few symbols in the chosen order, found without sorting the rest.
     * @param {number[]} symbols
     * @param {number} count
     */
    leading(symbols, count) {
        const {sums: {methodSelf, methodTotals}, choices: {sort}} = this.state;
        const [main, next] =
            sort.endsWith('total') ? [methodTotals, methodSelf] : [methodSelf, methodTotals];
        const [isByName, sign] = [sort.endsWith('name'), sort.startsWith('-') ? -1 : 1];
        /** @type {(a: number, b: number) => boolean} */
        const precedes = (a, b) =>
            sign * (isByName ? a - b : main[b] - main[a] || next[b] - next[a] || a - b) < 0;
        if (count > 200)
            return [...symbols].sort((a, b) => precedes(a, b) ? -1 : 1).slice(0, count);
        /** @type {number[]} */
        const first = [];
        for (const symbol of symbols) {
            let at = first.length;
            while (at > 0 && precedes(symbol, first[at - 1])) at--;
            if (at < count) first.splice(at, 0, symbol);
            if (first.length > count) first.pop();
        }
        return first;
    }

    /** @param {number} symbol */
    link(symbol) {
        const method = this.state.metric.table.names[symbol];
        const choose = () => {
            this.state.choose({method});
            this.detail.firstElementChild?.scrollIntoView({block: 'nearest'});
        };
        return Dom.make('td', {className: 'name'}, Dom.button(Dom.name(method), choose, 'link'));
    }

    /**
     * A weight and its share.
     * @param {number} weight
     * @param {number} whole
     * @param {string} mark see bounds.js
     * @param {string} [shareMark]
     */
    cells(weight, whole, mark, shareMark = mark) {
        const text = mark + Show.cell(weight, this.state.metric.table);
        return [Dom.number(text), Dom.share(weight, whole, shareMark)];
    }

    draw() {
        const {metric, sums, choices} = this.state;
        const inputs = [sums, choices.sort, choices.filter, choices.method, this.rows];
        if (inputs.every((input, i) => input === this.drawn[i])) return;
        this.drawn = inputs;
        const {names} = metric.table;
        const symbols = this.matching();
        const chosen = names.indexOf(choices.method);
        const named = symbols.filter((i) => names[i][0] !== '[');
        const method = chosen >= 0 ? chosen : this.leading(named, 1)[0] ?? -1;
        const note = this.bounds.merged === 0 ?
            '' :
            ` Rare call paths, ${Show.share(this.bounds.merged, sums.total)} of this, ` +
                'are [merged] to fit the page; a figure to which they may add is marked.';
        this.filter.value = choices.filter;
        this.about.textContent = `${this.state.scopeWords} Self is spent in the method itself; ` +
            `total includes what it calls.${note}`;
        this.drawList(symbols, method);
        this.detail.hidden = method < 0;
        if (method >= 0) this.drawDetail(method);
    }

    /**
     * @param {number[]} symbols
     * @param {number} method
     */
    drawList(symbols, method) {
        const {state, bounds} = this;
        const {metric: {table}, sums: {total, methodSelf, methodTotals}} = state;
        const sort = state.choices.sort || 'self';
        /** @type {(title: string, key: string) => HTMLElement} */
        const sorter = (title, key) =>
            Dom.button(title, () => state.choose({sort: sort === key ? `-${key}` : key}), 'sort');
        const shown = this.leading(symbols, this.rows);
        const element = Dom.table(
            [
                [sorter('Self', 'self'), 'number'], ['Self %', 'number share'],
                [sorter('Total', 'total'), 'number'], ['Total %', 'number share'],
                [sorter('Method', 'name'), 'name']
            ],
            shown.map(
                (i) =>
                    [...this.cells(methodSelf[i], total, bounds.ofSelf(i)),
                     ...this.cells(methodTotals[i], total, bounds.ofTotal(i)), this.link(i)]));
        const column = sort.endsWith('total') ? 2 : sort.endsWith('name') ? 4 : 0;
        const rises = sort.startsWith('-') !== (column === 4);
        element.querySelectorAll('th')[column].setAttribute(
            'aria-sort', rises ? 'ascending' : 'descending');
        element.querySelector('tbody')?.children[shown.indexOf(method)]?.setAttribute(
            'aria-current', 'true');
        const more = Dom.button('Show more', () => {
            this.rows += 50;
            this.draw();
        });
        more.hidden = shown.length === symbols.length;
        const count = symbols.length === 0 ?
            'No method matches.' :
            `${shown.length} of ${Show.counted(symbols.length, 'method')}`;
        const rest = table.hasAllMethods ? '' : ' (light ones are left out of the page)';
        Dom.refill(this.list, element, Dom.make('p', {className: 'controls'}, more, count + rest));
    }

    /**
     * @param {string} title
     * @param {(() => HTMLElement[])[]} entries what makes each row, the heaviest first
     * @param {string} lack what to say if there are none
     */
    shares(title, entries, lack) {
        const SHOWN = 5;
        /** @type {(some: typeof entries) => HTMLElement} */
        const list = (some) => Dom.table(
            [['Weight', 'number'], ['Share', 'number share'], [title, 'name']],
            some.map((row) => row()));
        const part = Dom.make('div', {}, Dom.make('h4', {}, title));
        part.dataset.list = title;
        part.append(entries.length > 0 ? list(entries.slice(0, SHOWN)) : Dom.make('p', {}, lack));
        if (entries.length > SHOWN) {
            const rest =
                Dom.make('details', {}, Dom.make('summary', {}, `${entries.length - SHOWN} more`));
            rest.addEventListener(
                'toggle', () => rest.append(list(entries.slice(SHOWN))), {once: true});
            part.append(rest);
        }
        return part;
    }

    /**
     * @param {'Callers'|'Callees'} title
     * @param {number} method
     * @param {Float64Array} weights by symbol
     */
    neighbours(title, method, weights) {
        const {bounds} = this;
        const whole = bounds.mostTotal(method);
        const rows = Dom.ranked(weights).map((i) => () => {
            const mark = title === 'Callers' ? bounds.ofCall(i, method) : bounds.ofCall(method, i);
            const cells = this.cells(weights[i], whole, mark, mark || bounds.ofTotal(method));
            return [...cells, this.link(i)];
        });
        return this.shares(
            title, rows, bounds.ofCalls(method) ? 'None outside [merged].' : 'None.');
    }

    /**
     * @param {number} method
     * @param {Map<number, number>} lines their self weights
     */
    hotLines(method, lines) {
        const {bounds, state: {metric, sums}} = this;
        const file = metric.table.files[metric.files[method]];
        const [self, mark] = [sums.methodSelf[method], bounds.ofSelf(method)];
        const whole = mark ? bounds.mostTotal(method) : self;
        const hot = [...lines.keys()].some(Boolean) ?
            [...lines].sort((a, b) => b[1] - a[1] || a[0] - b[0]) :
            [];
        const rows = hot.map(([line, weight]) => () => {
            const place = file ? `${file}:${line}` : `line ${line}`;
            const code = Dom.make('code', {}, line ? place : 'line unknown');
            return [...this.cells(weight, whole, mark), Dom.make('td', {className: 'name'}, code)];
        });
        const lack = self ? 'The input gives none for this method.' :
                            'None: all of its weight is in its callees.';
        return this.shares('Hot lines', rows, mark ? 'None outside [merged].' : lack);
    }

    /** @param {number} method */
    drawDetail(method) {
        const {state, bounds} = this;
        const {metric, sums} = state;
        const {table} = metric;
        const {callers, callees, lines} = metric.neighbours(sums, method);
        const [name, self, total] =
            [table.names[method], sums.methodSelf[method], sums.methodTotals[method]];
        const highlight = Dom.button('Highlight in the flame graph', () => {
            state.choose({
                search: `^${name.replace(/[$()*+.?[\\\]^{|}]/g, '\\$&')}$`,
                at: 'flame-graph',
                fold: ''
            });
            /** @type {?HTMLElement} */ (document.querySelector('#flame-graph input'))?.focus({
                preventScroll: true
            });
        }, 'link');
        const title = Dom.make('h3', {}, Dom.name(name));
        if (self === 0 && total === 0 && !bounds.ofTotal(method)) {
            Dom.refill(this.detail, title, Dom.make('p', {}, 'It has no weight in this view.'));
            return;
        }
        const most = bounds.mostTotal(method);
        const figures = `Self ${bounds.ofSelf(method)}${Show.weight(self, table)}, ` +
            `total ${bounds.ofTotal(method)}${Show.weight(total, table)}` +
            (most > total ? ` and at most ${Show.weight(most, table)}. ` : '. ');
        const unseen = bounds.ofCalls(method) ?
            [Dom.make('p', {}, 'It may have more callers and callees within [merged].')] :
            [];
        Dom.refill(
            this.detail, title, Dom.make('p', {}, figures, highlight), ...unseen,
            this.neighbours('Callers', method, callers),
            this.neighbours('Callees', method, callees), this.hotLines(method, lines));
    }
}

/**
 * @param {ReportState} state
 * @param {HTMLElement} section
 */
function startThreads(state, section) {
    const holder = Dom.make('div');
    let rows = state.data.top || 10;
    section.replaceChildren(section.children[0], holder);
    function draw() {
        const {metric: {table}, sums: {byThread, isApart}, threadNames: names} = state;
        const windowWords = isApart ? '' : state.windowWords;
        const total = byThread.reduce((sum, weight) => sum + weight);
        const threads = Dom.ranked(byThread);
        const link = (/** @type {string} */ thread) => Dom.button(
            Dom.make('code', {}, thread), () => state.choose({thread, at: 'flame-graph'}), 'link');
        const more = Dom.button(`Show all ${threads.length}`, () => {
            rows = Infinity;
            draw();
        });
        more.hidden = threads.length <= rows;
        const about =
            `${table.title}: ${Show.weight(total, table)}${windowWords && ', '}${windowWords}.`;
        Dom.refill(
            holder,
            Dom.make('p', {className: 'about'}, `${about} Choose a thread to see its flame graph.`),
            Dom.table(
                [['Total', 'number'], ['Share', 'number share'], ['Thread', 'name']],
                threads.slice(0, rows).map(
                    (i) =>
                        [Dom.number(Show.cell(byThread[i], table)), Dom.share(byThread[i], total),
                         Dom.make('td', {className: 'name'}, link(names[i]))])),
            more);
    }
    state.listeners.push(draw);
}
