/* The address's fragment and the browser's history, which hold what is chosen and where the
 * reader is. */
/* exported ReportAddress */
'use strict';

class ReportAddress {
    /** @param {() => void} onTravel called when a link, Back or Forward has changed `choices` */
    constructor(onTravel) {
        this.choices = ReportAddress.read();
        /** The keys that the last small step changed. */
        this.lastStep = '';
        /** Where the page stood when `at` was last set. */
        this.settledAt = 0;
        this.timer = 0;
        addEventListener('hashchange', () => {
            this.choices = ReportAddress.read();
            this.lastStep = '';
            onTravel();
            this.restore();
        });
        addEventListener('scroll', () => this.saveSoon(200), {passive: true});
    }

    /** @returns {Choices} */
    static read() {
        const fragment = location.hash.slice(1);
        const pairs = new URLSearchParams(fragment.includes('=') ? fragment : `at=${fragment}`);
        const keys =
            'metric thread idle from to clock reverse fold zoom search diff method sort filter at';
        const entries = keys.split(' ').map((key) => [key, pairs.get(key) ?? '']);
        return Object.fromEntries(entries);
    }

    /**
     * Makes an entry in the history. A series of small steps, such as typing, shares one.
     * @param {Partial<Choices>} choices
     * @param {boolean} isSmallStep
     */
    change(choices, isSmallStep) {
        const step = isSmallStep ? Object.keys(choices).join() : '';
        const isNew = !step || step !== this.lastStep;
        this.lastStep = step;
        this.notePlace();
        const before = this.fragment;
        if (isNew) this.save('replaceState');
        this.choices = {...this.choices, ...choices};
        if (this.fragment !== before) this.save(isNew ? 'pushState' : 'replaceState');
    }

    get fragment() {
        const pairs = Object.entries(this.choices).filter(([, value]) => value);
        const isAnchor = pairs.length === 1 && this.choices.at;
        return `#${isAnchor || new URLSearchParams(pairs)}`;
    }

    /** Sets `at` to the section that fills the top of the window, if the reader has scrolled. */
    notePlace() {
        if (scrollY === this.settledAt) return;
        this.settledAt = scrollY;
        const sections = [...document.querySelectorAll('main > section')];
        const passed = sections.filter((s) => s.getBoundingClientRect().top < innerHeight / 3);
        this.choices = {...this.choices, at: scrollY > 0 ? passed.pop()?.id ?? '' : ''};
    }

    /** @param {'pushState'|'replaceState'} method */
    save(method) {
        clearTimeout(this.timer);
        try {
            history[method]({top: scrollY}, '', this.fragment);
        } catch {
            // Safari refuses changes that come too fast, and a sandboxed frame refuses all.
            if (window === parent) this.saveSoon(1000);
        }
    }

    /** @param {number} milliseconds */
    saveSoon(milliseconds) {
        clearTimeout(this.timer);
        this.timer = setTimeout(() => {
            this.notePlace();
            this.save('replaceState');
        }, milliseconds);
    }

    /** Goes to the section that `at` names, and unfolds it. */
    scroll() {
        const target = document.getElementById(this.choices.at);
        const fold = target?.querySelector(':scope > details.folded');
        if (fold instanceof HTMLDetailsElement) fold.open = true;
        target?.scrollIntoView();
        this.settledAt = scrollY;
        if (target) this.save('replaceState');
    }

    /** Goes to where the reader left this entry of the history, if it is not a new one. */
    restore() {
        if (typeof history.state?.top !== 'number') {
            this.scroll();
            return;
        }
        scrollTo(0, history.state.top);
        this.settledAt = scrollY;
    }
}
