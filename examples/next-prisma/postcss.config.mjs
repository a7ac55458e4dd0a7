// Without a file here, Next would use that of the repository around this folder.
export default { plugins: {} };
