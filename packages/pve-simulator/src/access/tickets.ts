import { createHmac, randomBytes } from "node:crypto";
import type { Clock } from "../core/clock.js";

const lifetimeSeconds = 2 * 60 * 60;

/** Issues and checks login tickets and their CSRF tokens. */
export class Tickets {
  #key = randomBytes(32);

  constructor(private readonly clock: Clock) {}

  issue(user: string): { ticket: string; CSRFPreventionToken: string } {
    const time = this.clock.seconds().toString(16).toUpperCase().padStart(8, "0");
    const claim = `PVE:${user}:${time}`;
    return { ticket: `${claim}::${this.#sign(claim)}`, CSRFPreventionToken: this.#csrfToken(user, time) };
  }

  /** The user of a valid ticket. */
  userOf(ticket: string): string | undefined {
    const [, claim = "", user, time = "", signature] = /^(PVE:(\S+):([0-9A-F]{8}))::(\S+)$/.exec(ticket) ?? [];
    return signature === this.#sign(claim) && this.#isFresh(time) ? user : undefined;
  }

  isCsrfToken(user: string, token: string): boolean {
    const time = token.slice(0, 8);
    return token === this.#csrfToken(user, time) && this.#isFresh(time);
  }

  /** Makes every ticket issued so far invalid. */
  expireAll(): void {
    this.#key = randomBytes(32);
  }

  #isFresh(time: string): boolean {
    return this.clock.seconds() - parseInt(time, 16) < lifetimeSeconds;
  }

  #csrfToken(user: string, time: string): string {
    return `${time}:${this.#sign(`${time}:${user}`).replace(/=+$/, "")}`;
  }

  #sign(text: string): string {
    return createHmac("sha256", this.#key).update(text).digest("base64");
  }
}
