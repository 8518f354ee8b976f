// The collage being made: its entities, their boxes and their exemplars.

import { call, path } from "../shared/api.js";
import { pause, turns } from "../shared/timing.js";
import { around, fitted } from "./boxes.js";

export const MOST_ENTITIES = 10; // the API's limits
export const MOST_EXEMPLARS = 5;
const COLOURS = 6; // --entity-0 and on, in the theme
// Seconds between asking whether the cut-outs are made; until then, the exemplars are plain crops.
const WAITS = [2, 2, 3, 3, 5, 5, 10, 15, 30, 60];

// The fragment makes a cut-out another address than the crop that it replaces.
export const exemplarPicture = ({ exemplar_id: id, cut_out: cut }) =>
  path`v1/exemplars/${id}/image#${cut}`;

class Entity {
  offered = null; // null while they load
  chosen = [];
  error = null;
  picked = false; // whether the user has changed `chosen`
  next = turns();

  constructor(keyword, box, colour) {
    Object.assign(this, { keyword, box: fitted(box), colour });
  }
}

/** Raises "entities" when one comes or goes, "box" or "entity" when one changes, then "change". */
export class Collage extends EventTarget {
  entities = [];

  /** The elements of a search. */
  get elements() {
    return this.entities.map(({ keyword, box, chosen }) => ({
      keyword,
      box,
      exemplar_ids: chosen.map((exemplar) => exemplar.exemplar_id),
    }));
  }

  replace(elements) {
    for (const entity of this.entities.splice(0)) entity.next();
    for (const { keyword, box } of elements.slice(0, MOST_ENTITIES)) this.#append(keyword, box);
    this.#raise("entities");
  }

  add(keyword) {
    const shift = 0.06 * (this.entities.length % 5); // so that new ones do not hide each other
    this.#append(keyword, around(0.38 + shift, 0.38 + shift, 0.36, 0.44));
    this.#raise("entities");
  }

  remove(entity) {
    entity.next();
    this.entities = this.entities.filter((other) => other !== entity);
    this.#raise("entities");
  }

  rename(entity, keyword) {
    Object.assign(entity, { keyword, chosen: [], picked: false });
    this.suggest(entity);
  }

  place(entity, box) {
    entity.box = fitted(box);
    this.#raise("box", entity);
  }

  /** Returns false if the entity already has all the exemplars that it may. */
  toggle(entity, exemplar) {
    const others = entity.chosen.filter((one) => one.exemplar_id !== exemplar.exemplar_id);
    if (others.length >= MOST_EXEMPLARS) return false;
    entity.chosen = others.length < entity.chosen.length ? others : [...others, exemplar];
    entity.picked = true;
    this.#raise("entity", entity);
    return true;
  }

  async suggest(entity) {
    const signal = entity.next();
    Object.assign(entity, { offered: null, error: null });
    this.#raise("entity", entity);
    try {
      for (const wait of WAITS) {
        const { exemplars } = await call("GET", path`v1/exemplars?keyword=${entity.keyword}`, {
          signal,
        });
        const done = exemplars.every((exemplar) => exemplar.cut_out);
        if (done || !entity.offered) this.#offer(entity, exemplars);
        if (done) return;
        await pause(1000 * wait, signal);
      }
    } catch (error) {
      if (signal.aborted || entity.offered) return; // the crops serve as well
      entity.error = error;
      this.#raise("entity", entity);
    }
  }

  // What the user has picked stays, also if it is no longer suggested.
  #offer(entity, exemplars) {
    const renewed = (old) => exemplars.find((one) => one.exemplar_id === old.exemplar_id) ?? old;
    entity.chosen = entity.picked ? entity.chosen.map(renewed) : exemplars.slice(0, 1);
    entity.offered = [...entity.chosen.filter((one) => !exemplars.includes(one)), ...exemplars];
    this.#raise("entity", entity);
  }

  #append(keyword, box) {
    const uses = (colour) => this.entities.filter((entity) => entity.colour === colour).length;
    const colours = Array.from({ length: COLOURS }, (_, number) => `var(--entity-${number})`);
    const entity = new Entity(keyword, box, colours.sort((a, b) => uses(a) - uses(b))[0]);
    this.entities.push(entity);
    this.suggest(entity);
  }

  #raise(type, detail) {
    this.dispatchEvent(new CustomEvent(type, { detail }));
    this.dispatchEvent(new Event("change"));
  }
}
