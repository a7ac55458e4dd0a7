// A test ends before optimised code can repay its compilation, which is 40% of a first start on PGlite.
export const QUICK_WASM = ['--no-wasm-tier-up', '--no-wasm-dynamic-tiering'];
export const QUICK_START = [...QUICK_WASM, '--no-opt'];
