/** @type {import('next').NextConfig} */
export default {
  // Otherwise the repository around this folder would be taken for the project's root.
  turbopack: { root: import.meta.dirname },
  agentRules: false,
  experimental: { agentUpgrade: false },
};
