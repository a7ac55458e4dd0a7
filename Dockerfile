FROM node:24-slim AS build
WORKDIR /src
COPY package.json package-lock.json .npmrc ./
RUN npm ci --ignore-scripts
COPY . .
# Packing builds. The image then holds what the package holds, with the lockfile's versions of its dependencies.
# Prisma's CLI, TypeScript and Playwright are also optional peers of dependencies, so --omit=dev alone would keep them.
# The other optional packages are Next's compiler and image tools, which a built portal does not use.
RUN npm pack --pack-destination /tmp \
  && mkdir /app \
  && tar -xzf /tmp/teslim-*.tgz -C /app --strip-components=1 \
  && cp package-lock.json /app \
  && npm ci --prefix /app --omit=dev --omit=optional --ignore-scripts

FROM node:24-slim
COPY --from=build /app /app
RUN ln -s /app/dist/teslim.js /usr/local/bin/teslim && install -d -o node -g node /data
USER node
WORKDIR /data
ENV TESLIM_HOST=0.0.0.0
EXPOSE 3000
ENTRYPOINT ["teslim"]
# It needs DATABASE_URL, unless /data already holds an embedded database.
CMD ["start"]
