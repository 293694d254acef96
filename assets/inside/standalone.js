// Starts an exported page of the Inside view.
import { given, player } from "../player/standalone.js";
import { connect, show } from "./main.js";

const { state, frames } = /** @type {{state: InsideState, frames: Frames[]}} */ (given.extra);
connect(player);
show("inside-state.data", state);
await show("inside-frames.data", frames);
