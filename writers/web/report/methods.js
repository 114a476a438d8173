/* The tables of methods and threads, and one method's callers, callees and hot lines. */
/* global Dom, Show */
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

    /** The symbols that have weight and match the filter. */
    matching() {
        const {metric: {table: {names}}, sums: {methodSelf, methodTotals}, choices} = this.state;
        const words = choices.filter.toLowerCase().split(/\s+/).filter(Boolean);
        /** @type {(name: string) => boolean} */
        const matches = (name) => words.every((word) => name.toLowerCase().includes(word));
        const symbols = [];
        for (let i = 0; i < names.length; i++)
            if ((methodTotals[i] !== 0 || methodSelf[i] !== 0) && matches(names[i]))
                symbols.push(i);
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

    draw() {
        const {metric, sums, choices} = this.state;
        const inputs = [sums, choices.sort, choices.filter, choices.method, this.rows];
        if (inputs.every((input, i) => input === this.drawn[i])) return;
        this.drawn = inputs;
        const {names, isMerged} = metric.table;
        const symbols = this.matching();
        const chosen = names.indexOf(choices.method);
        const named = symbols.filter((i) => names[i][0] !== '[');
        const method = chosen >= 0 ? chosen : this.leading(named, 1)[0] ?? -1;
        const isLow = isMerged && sums.methodTotals !== metric.wholeTotals;
        this.filter.value = choices.filter;
        this.about.textContent = `${this.state.scopeWords} Self is spent in the method itself; ` +
            `total includes what it calls${isLow ? ', less the calls on [merged] paths' : ''}.`;
        this.drawList(symbols, method);
        this.detail.hidden = method < 0;
        if (method >= 0) this.drawDetail(method);
    }

    /**
     * @param {number[]} symbols
     * @param {number} method
     */
    drawList(symbols, method) {
        const {state} = this;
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
                    [Dom.number(Show.cell(methodSelf[i], table)), Dom.share(methodSelf[i], total),
                     Dom.number(Show.cell(methodTotals[i], table)),
                     Dom.share(methodTotals[i], total), this.link(i)]));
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
        Dom.refill(this.list, element, Dom.make('p', {className: 'controls'}, more, count));
    }

    /**
     * @param {string} title
     * @param {[number, () => HTMLElement][]} entries each one's weight and cell, the heaviest first
     * @param {number} whole
     * @param {string} [lack] what to say if there are none
     */
    shares(title, entries, whole, lack) {
        const SHOWN = 5;
        const {table} = this.state.metric;
        /** @type {(some: typeof entries) => HTMLElement} */
        const list = (some) => Dom.table(
            [['Weight', 'number'], ['Share', 'number share'], [title, 'name']],
            some.map(
                ([
                    weight, cell
                ]) => [Dom.number(Show.cell(weight, table)), Dom.share(weight, whole), cell()]));
        const part = Dom.make('div', {}, Dom.make('h4', {}, title));
        part.dataset.list = title;
        part.append(
            entries.length > 0 ? list(entries.slice(0, SHOWN)) :
                                 Dom.make('p', {}, lack ?? 'None.'));
        if (entries.length > SHOWN) {
            const rest =
                Dom.make('details', {}, Dom.make('summary', {}, `${entries.length - SHOWN} more`));
            rest.addEventListener(
                'toggle', () => rest.append(list(entries.slice(SHOWN))), {once: true});
            part.append(rest);
        }
        return part;
    }

    /** @param {number} method */
    drawDetail(method) {
        const {state} = this;
        const {metric, sums} = state;
        const {table} = metric;
        const {callers, callees, lines} = metric.neighbours(sums, method);
        const [name, self, total] =
            [table.names[method], sums.methodSelf[method], sums.methodTotals[method]];
        /** @type {(weights: Float64Array) => [number, () => HTMLElement][]} */
        const methods = (weights) =>
            Dom.ranked(weights).map((i) => [weights[i], () => this.link(i)]);
        const file = table.files[metric.files[method]];
        const place = (/** @type {number} */ line) => Dom.make(
            'td', {className: 'name'},
            Dom.make(
                'code', {},
                !line    ? 'line unknown' :
                    file ? `${file}:${line}` :
                           `line ${line}`));
        const hot = [...lines.keys()].some(Boolean) ?
            [...lines].sort((a, b) => b[1] - a[1] || a[0] - b[0]) :
            [];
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
        if (self === 0 && total === 0) {
            Dom.refill(this.detail, title, Dom.make('p', {}, 'It has no weight in this view.'));
            return;
        }
        Dom.refill(
            this.detail, title,
            Dom.make(
                'p', {}, `Self ${Show.weight(self, table)}, total ${Show.weight(total, table)}. `,
                highlight),
            this.shares('Callers', methods(callers), total),
            this.shares('Callees', methods(callees), total),
            this.shares(
                'Hot lines', hot.map(([line, weight]) => [weight, () => place(line)]), self,
                self ? 'The input gives none for this method.' :
                       'None: all of its weight is in its callees.'));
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
