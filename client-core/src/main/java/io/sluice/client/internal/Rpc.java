package io.sluice.client.internal;

/**
 * The methods that the SDKs call, and whether each may be sent again when its outcome is unknown.
 */
public enum Rpc {
  PUBLISH_STREAM("sluice.v1.Broker/PublishStream", true),
  SUBSCRIBE("sluice.v1.Broker/Subscribe", true),
  /** The messages of a lost reply come back when their ack deadline passes. */
  FETCH("sluice.v1.Broker/Fetch", true),
  ACK("sluice.v1.Broker/Ack", true),
  NACK("sluice.v1.Broker/Nack", true),
  /** The outputs' producer ID and sequence make the broker answer a second one as a duplicate. */
  COMMIT("sluice.v1.Broker/Commit", true),
  EXTEND("sluice.v1.Broker/Extend", true),
  /** A second claim would report the messages that the first took as not idle. */
  CLAIM("sluice.v1.Broker/Claim", false),
  AUTO_CLAIM("sluice.v1.Broker/AutoClaim", false),
  READ("sluice.v1.Broker/Read", true),
  LIST_PENDING("sluice.v1.Broker/ListPending", true),
  CREATE_TOPIC("sluice.v1.Admin/CreateTopic", false),
  LIST_TOPICS("sluice.v1.Admin/ListTopics", true),
  DESCRIBE_TOPIC("sluice.v1.Admin/DescribeTopic", true),
  SET_RETENTION("sluice.v1.Admin/SetRetention", true),
  UPDATE_TOPIC("sluice.v1.Admin/UpdateTopic", true),
  DELETE_TOPIC("sluice.v1.Admin/DeleteTopic", false),
  CREATE_GROUP("sluice.v1.Admin/CreateGroup", false),
  LIST_GROUPS("sluice.v1.Admin/ListGroups", true),
  DESCRIBE_GROUP("sluice.v1.Admin/DescribeGroup", true),
  SET_POLICY("sluice.v1.Admin/SetPolicy", true),
  /** A second seek would undo what consumers have done since the first, or skip new messages. */
  SEEK_GROUP("sluice.v1.Admin/SeekGroup", false),
  PAUSE_GROUP("sluice.v1.Admin/PauseGroup", true),
  /** A second one would miscount, and could move messages that have failed again since. */
  REDRIVE("sluice.v1.Admin/Redrive", false),
  DELETE_GROUP("sluice.v1.Admin/DeleteGroup", false),
  /** A second one would find the user made, or the grants revoked, and fail. */
  SET_USER("sluice.v1.Users/SetUser", false),
  LIST_USERS("sluice.v1.Users/ListUsers", true),
  DELETE_USER("sluice.v1.Users/DeleteUser", false),
  WHO_AM_I("sluice.v1.Users/WhoAmI", true),
  TAKE_BACKUP("sluice.v1.Backups/TakeBackup", false),
  DESCRIBE_COPY("sluice.v1.Imports/DescribeCopy", true),
  READ_COPY("sluice.v1.Imports/ReadCopy", true),
  /** A second append would be refused. Running the import again finds out what was stored. */
  CHANGE_COPY("sluice.v1.Imports/ChangeCopy", false),
  HEALTH("grpc.health.v1.Health/Check", true);

  final String fullName;
  final boolean repeatable;

  Rpc(String fullName, boolean repeatable) {
    this.fullName = fullName;
    this.repeatable = repeatable;
  }
}
