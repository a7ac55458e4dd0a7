FROM node:22-slim AS build
WORKDIR /src
COPY package.json package-lock.json .npmrc ./
RUN npm ci --ignore-scripts
COPY . .
# Packing builds. The image then holds what the package holds, with the lockfile's versions of its dependencies.
RUN npm pack --pack-destination /tmp \
  && mkdir /app \
  && tar -xzf /tmp/teslim-*.tgz -C /app --strip-components=1 \
  && cp package-lock.json /app \
  && npm ci --prefix /app --omit=dev --ignore-scripts

FROM node:22-slim
COPY --from=build /app /app
RUN ln -s /app/dist/teslim.js /usr/local/bin/teslim && install -d -o node -g node /data
USER node
WORKDIR /data
ENV TESLIM_HOST=0.0.0.0
EXPOSE 3000
ENTRYPOINT ["teslim"]
CMD ["start"]
