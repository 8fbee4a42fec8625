// A Chang-Roberts node in JavaScript. Check it: python -m checker conform -- node node.js
// With --no-reset it does not offer to be reset, so the kit launches it anew for each history.

const resettable = !process.argv.includes("--no-reset");
let name, uid, successor, participant, leader;

function send(dest, body) {
  process.stdout.write(JSON.stringify({ src: name, dest, body }) + "\n");
}

function putForward(id) {
  participant = true;
  send(successor, { type: "election", id });
}

function settle(id, passOn) {
  leader = id;
  participant = false;
  if (passOn) send(successor, { type: "elected", id });
}

require("readline").createInterface({ input: process.stdin }).on("line", (line) => {
  const { src, body } = JSON.parse(line);
  switch (body.type) {
    case "init":
      ({ node_id: name, uid, successor } = body);
      participant = false;
      leader = null;
      return send(src, { type: "init_ok", in_reply_to: body.msg_id, resettable });
    case "status":
      return send(src, { type: "status_ok", in_reply_to: body.msg_id, leader, participant });
    case "start":
      return putForward(uid);
    case "elected":
      return settle(body.id, body.id !== uid);
    case "election":
      if (body.id === uid) settle(uid, true);
      else if (body.id > uid) putForward(body.id);
      else if (!participant) putForward(uid);
  }
});
