package io.sluice.broker.grpc;

import com.google.protobuf.Descriptors.ServiceDescriptor;
import io.sluice.broker.engine.Engine;
import io.sluice.v1.AdminProto;
import io.sluice.v1.CreateGroupRequest;
import io.sluice.v1.CreateTopicRequest;
import io.sluice.v1.DeleteGroupRequest;
import io.sluice.v1.DeleteTopicRequest;
import io.sluice.v1.DescribeGroupRequest;
import io.sluice.v1.DescribeTopicRequest;
import io.sluice.v1.ListGroupsRequest;
import io.sluice.v1.ListTopicsRequest;
import io.sluice.v1.PauseGroupRequest;
import io.sluice.v1.RedriveRequest;
import io.sluice.v1.SeekGroupRequest;
import io.sluice.v1.SetPolicyRequest;
import io.sluice.v1.SetRetentionRequest;
import io.sluice.v1.UpdateTopicRequest;

/** The methods of {@code sluice.v1.Admin}. */
final class AdminService {
  static final ServiceDescriptor DESCRIPTOR = AdminProto.getDescriptor().findServiceByName("Admin");

  private final TopicAdmin topics;
  private final GroupAdmin groups;

  AdminService(Engine engine) {
    this.topics = new TopicAdmin(engine);
    this.groups = new GroupAdmin(engine);
  }

  void bind(Methods.Factory methods) {
    methods
        .of(DESCRIPTOR)
        .unary("CreateTopic", CreateTopicRequest.parser(), topics::create)
        .unary("ListTopics", ListTopicsRequest.parser(), topics::list)
        .unary("DescribeTopic", DescribeTopicRequest.parser(), topics::describe)
        .unary("SetRetention", SetRetentionRequest.parser(), topics::setRetention)
        .unary("UpdateTopic", UpdateTopicRequest.parser(), topics::update)
        .unary("DeleteTopic", DeleteTopicRequest.parser(), topics::delete)
        .unary("CreateGroup", CreateGroupRequest.parser(), groups::create)
        .unary("ListGroups", ListGroupsRequest.parser(), groups::list)
        .unary("DescribeGroup", DescribeGroupRequest.parser(), groups::describe)
        .unary("SetPolicy", SetPolicyRequest.parser(), groups::setPolicy)
        .unary("SeekGroup", SeekGroupRequest.parser(), groups::seek)
        .unary("PauseGroup", PauseGroupRequest.parser(), groups::pause)
        .unary("Redrive", RedriveRequest.parser(), groups::redrive)
        .unary("DeleteGroup", DeleteGroupRequest.parser(), groups::delete);
  }
}
