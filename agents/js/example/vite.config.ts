import ecsctl from "../src/vite.js"; // A game imports "ecsctl/vite".

export default { plugins: [ecsctl()] };
