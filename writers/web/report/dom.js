/* Numbers as text, and the elements that the page's parts share. Text is only ever set as text. */
/* global FlameLabels */
/* exported Dom, Show */
'use strict';

const Show = {
    /**
     * "16,735 samples", "31.0 MiB", "6.47 s"
     * @param {number} value
     * @param {{unit: string, decimals?: number}} of
     */
    weight: (value, of) => FlameLabels.rounded(value, /** @type {FlameData} */ (of)),

    /**
     * The same for a column that names the unit.
     * @param {number} value
     * @param {{unit: string, decimals?: number}} of
     */
    cell(value, of) {
        const isScaled = value !== 0 && /^(bytes|(nano|micro|milli)?seconds)$/.test(of.unit);
        return isScaled ? Show.weight(value, of) : FlameLabels.exact(value, of.decimals);
    },

    /** @param {number} nanos */
    duration: (nanos) => Show.weight(nanos, {unit: 'nanoseconds'}),

    /**
     * @param {number} count
     * @param {string} noun
     */
    counted: (count, noun) => `${FlameLabels.exact(count)} ${noun}${count === 1 ? '' : 's'}`,

    /**
     * As sm_format_percent.
     * @param {number} part
     * @param {number} whole
     */
    share(part, whole) {
        const percent = whole ? 100 * part / whole : 0;
        if (percent === 0 || percent === 100) return `${percent}%`;
        if (percent > 0 && percent < 0.005) return '<0.01%';
        if (percent >= 99.995 && percent < 100) return '>99.99%';
        return `${percent.toFixed(Math.abs(percent) < 0.995 || percent >= 99.9 ? 2 : 1)}%`;
    },

    /**
     * Seconds, without the unit.
     * @param {number} milliseconds
     */
    seconds: (milliseconds) => String(Number((milliseconds / 1000).toFixed(9))),
};

const Dom = {
    /**
     * @template {keyof HTMLElementTagNameMap} Name
     * @param {Name} name
     * @param {Record<string, unknown>} [properties]
     * @param {...(Node|string)} children
     */
    make(name, properties = {}, ...children) {
        const element = document.createElement(name);
        Object.assign(element, properties);
        element.append(...children);
        return element;
    },

    /**
     * @param {string} text
     * @param {HTMLElement} control
     */
    label: (text, control) => Dom.make('label', {}, Dom.make('span', {}, text), control),

    /**
     * @param {Node|string} content
     * @param {() => void} onclick
     * @param {string} [className]
     */
    button: (content, onclick, className = '') =>
        Dom.make('button', {type: 'button', onclick, className}, content),

    /**
     * @param {string} purpose
     * @param {(text: string) => void} onInput
     */
    search(purpose, onInput) {
        const field = Dom.make('input', {type: 'search', placeholder: purpose, spellcheck: false});
        field.setAttribute('aria-label', purpose);
        field.oninput = () => onInput(field.value);
        return field;
    },

    /**
     * A name whose package gives way first, and then its class.
     * @param {string} name
     */
    name(name) {
        const qualifier = /^(?:[a-z_][\w$]*\.)+(?=[^.]+\.[^.])/.exec(name)?.[0] ?? '';
        const prefix = FlameLabels.libraryLength(name) > 0 ? '' : qualifier;
        const method = Math.max(name.split('(')[0].lastIndexOf('.'), prefix.length);
        const parts = [prefix, name.slice(prefix.length, method), name.slice(method)];
        return Dom.make(
            'code', {className: 'qualified', title: name},
            ...parts.map((part) => Dom.make('span', {}, part)));
    },

    /** @param {string} text */
    number: (text) => Dom.make('td', {className: 'number'}, text),

    /**
     * @param {number} part
     * @param {number} whole
     * @param {string} [mark] see bounds.js
     */
    share(part, whole, mark = '') {
        const fill = Dom.make('i');
        fill.style.width = `${Math.min(Math.abs(100 * part / whole) || 0, 100)}%`;
        const bar = Dom.make('span', {className: 'bar'}, fill);
        const text = Show.share(part, whole);
        const marked = mark + text.replace('<0.01', '0').replace('>', '');
        return Dom.make('td', {className: 'number share'}, mark ? marked : text, bar);
    },

    /**
     * @param {[Node|string, string][]} columns each one's title and class
     * @param {HTMLElement[][]} rows
     */
    table(columns, rows) {
        const titles =
            columns.map(([title, className]) => Dom.make('th', {className, scope: 'col'}, title));
        const body = Dom.make('tbody', {}, ...rows.map((cells) => Dom.make('tr', {}, ...cells)));
        const head = Dom.make('thead', {}, Dom.make('tr', {}, ...titles));
        return Dom.make('div', {className: 'table'}, Dom.make('table', {}, head, body));
    },

    /** @param {[string, string, string?][]} figures each one's label, value and note */
    figures: (figures) => Dom.make(
        'dl', {className: 'figures'},
        ...figures.map(
            ([label, value, note]) => Dom.make(
                'div', {}, Dom.make('dt', {}, label),
                Dom.make('dd', {}, Dom.make('b', {}, value), Dom.make('small', {}, note ?? ''))))),

    /**
     * Makes an element's children equal to others. It keeps the nodes that it can, as new ones
     * need style and layout. Of handlers, only `onclick` carries over, so <details> are replaced.
     * @param {Element} parent
     * @param {Element} model which may lose its children
     */
    match(parent, model) {
        let old = parent.firstChild;
        for (let fresh = model.firstChild, next; fresh; fresh = next) {
            next = fresh.nextSibling;
            const following = old?.nextSibling ?? null;
            if (!old) {
                parent.append(fresh);
            } else if (old.nodeName !== fresh.nodeName || old.nodeName === 'DETAILS') {
                old.replaceWith(fresh);
            } else if (old instanceof HTMLElement && fresh instanceof HTMLElement) {
                Dom.matchAttributes(old, fresh);
                Dom.match(old, fresh);
            } else if (old.nodeValue !== fresh.nodeValue) {
                old.nodeValue = fresh.nodeValue;
            }
            old = following;
        }
        while (old?.nextSibling) old.nextSibling.remove();
        old?.remove();
    },

    /**
     * @param {HTMLElement} element
     * @param {HTMLElement} model
     */
    matchAttributes(element, model) {
        element.onclick = model.onclick;
        for (const name of element.getAttributeNames())
            if (!model.hasAttribute(name)) element.removeAttribute(name);
        for (const name of model.getAttributeNames()) {
            const value = model.getAttribute(name) ?? '';
            if (value === element.getAttribute(name)) continue;
            // A security policy may forbid the attribute, but not the property.
            if (name === 'style')
                element.style.cssText = value;
            else
                element.setAttribute(name, value);
        }
    },

    /**
     * Replaces an element's content, as `match` does. If a button there has the focus, its
     * namesake gets it.
     * @param {HTMLElement} parent
     * @param {...(Node|string)} children
     */
    refill(parent, ...children) {
        const focused = parent.contains(document.activeElement) ? document.activeElement : null;
        const text = focused?.textContent;
        Dom.match(parent, Dom.make('div', {}, ...children));
        if (!focused) return;
        const buttons = [...parent.querySelectorAll('button')];
        (buttons.find((button) => button.textContent === text) ?? buttons[0])?.focus({
            preventScroll: true
        });
    },

    /**
     * The places of the values that are not 0, the greatest first.
     * @param {Float64Array} values
     */
    ranked(values) {
        const places = [];
        for (let i = 0; i < values.length; i++)
            if (values[i] !== 0) places.push(i);
        return places.sort((a, b) => values[b] - values[a]);
    },
};
