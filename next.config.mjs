/** @type {import('next').NextConfig} */
export default {
  // `npm run check` checks the whole project once.
  typescript: { ignoreBuildErrors: true },
  // Otherwise a lockfile in some parent folder would be taken for the project's root.
  turbopack: { root: import.meta.dirname },
  images: { unoptimized: true },
  poweredByHeader: false,
  agentRules: false,
};
