import type { ReactNode } from 'react';
import './shop.css';

export const metadata = { title: 'Example shop' };

export default function Layout({ children }: { children: ReactNode }): ReactNode {
  return (
    <html lang="en">
      <body>
        <nav>
          <a href="/">Example shop</a>
          <a href="/sign-in">Switch seller</a>
          {/* Not a Link, whose prefetching would make a portal link at every view. */}
          <a href="/webhooks">Webhooks</a>
        </nav>
        <main>{children}</main>
      </body>
    </html>
  );
}
